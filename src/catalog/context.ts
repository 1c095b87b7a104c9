import type { ClientLink } from './client-link.ts';

export interface Caller {
  readonly name: string;
  readonly roles: readonly string[];
  /** How the caller was recognised. `local`: on stdio or the command line. */
  readonly via?: 'token' | 'jwt' | 'proxy' | 'local' | 'none';
  /** Set for the client on stdio, which is local but speaks for a model. */
  readonly isOnStdio?: boolean;
}

interface Progress {
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
}

/** What a tool, resource or prompt knows of the request it serves. */
export interface CallContext {
  readonly caller: Caller;
  /** Aborts when the client cancels or goes away. */
  readonly signal: AbortSignal;
  /** Present when the client asked for progress. */
  readonly progress?: (update: Progress) => void;
  /** Absent when no MCP client is involved, as on the command line. */
  readonly client?: ClientLink;
  /** Runs a tool as a task, whatever the tool says. */
  readonly asTask?: boolean;
  /** The client waits for as long as it gets progress, so a slow call need not become a task. */
  readonly waitsForResult?: boolean;
  /** Whether the way back to the client has broken, though the client did not cancel. */
  readonly isCutOff?: () => boolean;
}
