import { binaryContent, errorResult, type ToolResult, textResult } from '../catalog/content.ts';
import type { Outcome } from '../process/command.ts';
import { failureOf } from '../process/outcome.ts';
import { type BoundedOutput, trimNewlines } from '../support/bounded-output.ts';
import { messageOf } from '../support/errors.ts';
import { formatBytes } from '../support/units.ts';
import type { SchemaCheck } from './output-schema.ts';

export interface ResultFormat {
  readonly name: string;
  /** `text`, `json` or a MIME type. */
  readonly output: string;
  readonly timeoutSeconds: number;
  readonly ignoreExitCodes: readonly number[];
  readonly checkSchema?: SchemaCheck;
}

export const isBinary = (output: string): boolean =>
  output.includes('/') && !output.startsWith('text/') && output !== 'application/json';

const withOutput = (reason: string, ...outputs: (BoundedOutput | undefined)[]) =>
  errorResult([reason, ...outputs.map((output) => trimNewlines(output?.text() ?? ''))].filter(Boolean).join('\n'));

function tooLarge({ totalBytes, limit }: BoundedOutput): string {
  return (
    `The output of ${formatBytes(totalBytes)} is past the limit of ${formatBytes(limit)} and is no use in part. ` +
    "Ask for less, or raise the tool's maxOutputBytes."
  );
}

function jsonResult({ checkSchema }: ResultFormat, stdout: BoundedOutput, stderr?: BoundedOutput): ToolResult {
  if (stdout.isCut) return withOutput(tooLarge(stdout), stdout);
  const text = trimNewlines(stdout.text());
  let value: Record<string, unknown>;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return withOutput(`The command's output is not JSON: ${messageOf(error)}`, stdout, stderr);
  }
  if (!checkSchema) return textResult(text);
  const mismatch = checkSchema(value);
  if (mismatch) return withOutput(`The command's output does not fit the tool's outputSchema: ${mismatch}.`, stdout);
  return { ...textResult(text), structuredContent: value };
}

/** Turns a finished command into a tool result. Without `stderr`, `stdout` holds both streams. */
export function commandResult(
  format: ResultFormat,
  outcome: Outcome,
  stdout: BoundedOutput,
  stderr?: BoundedOutput,
): ToolResult {
  const binary = isBinary(format.output);
  const failure = failureOf(outcome, format);
  if (failure) return withOutput(failure, binary ? undefined : stdout, stderr);
  if (format.output === 'json') return jsonResult(format, stdout, stderr);
  if (!binary) return textResult(trimNewlines(stdout.text()));
  if (stdout.isCut) return errorResult(tooLarge(stdout));
  if (stdout.totalBytes === 0) return withOutput(`The command wrote no ${format.output} data.`, stderr);
  return { content: [binaryContent(stdout.bytes(), format.output, `sysgate://tools/${format.name}/output`)] };
}
