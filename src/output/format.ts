import type { SandboxFacts } from './sandbox/notes.ts';

/** How a command's output becomes a result. Plain data, since a task's keeper makes the result without the config. */
export interface ResultFormat {
  readonly name: string;
  /** `text`, `raw`, `json`, `streams` or a MIME type. */
  readonly output: string;
  /** The text of a success that printed nothing. */
  readonly emptyResult?: string;
  /** Added to the JSON of a `streams` result. */
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly outputSchema?: Readonly<Record<string, unknown>>;
  readonly timeoutSeconds: number;
  readonly ignoreExitCodes: readonly number[];
  /** For `streams`, also the bound on the whole result. */
  readonly maxStdoutBytes: number;
  readonly maxStderrBytes: number;
  /** Masked wherever they appear in text output. */
  readonly secrets: readonly string[];
  /** Whether to mask whatever else looks like a secret. */
  readonly mask?: boolean;
  readonly sandbox?: SandboxFacts;
}

export const isBinary = (output: string): boolean =>
  output.includes('/') && !output.startsWith('text/') && output !== 'application/json';

/** Whether terminal codes are obeyed. Any other output is data, or was asked for as it is. */
export const isForReader = (output: string): boolean => output === 'text' || output === 'streams';

export const mergesStreams = (output: string): boolean => output === 'text' || output === 'raw';
