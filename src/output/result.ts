import { binaryContent, errorResult, type ToolResult, textResult, withNotes } from '../catalog/content.ts';
import type { JobEnd } from '../catalog/job.ts';
import type { Outcome } from '../process/command.ts';
import { failureOf, LEFT_IN_SANDBOX, LEFT_RUNNING } from '../process/outcome.ts';
import { type BoundedOutput, trimNewlines } from '../support/bounded-output.ts';
import { messageOf } from '../support/errors.ts';
import { quoteInexactNumbers } from '../support/exact-json.ts';
import { shortened } from '../support/quoting.ts';
import { counted, formatBytes } from '../support/units.ts';
import type { Capture } from './capture.ts';
import { isBinary, type ResultFormat } from './format.ts';
import { withSandboxNotes } from './sandbox/notes.ts';
import { streamsResult } from './streams.ts';

const MAX_SHOWN_DIGITS = 64;

function failed(reason: string, capture: Capture, ...outputs: (BoundedOutput | undefined)[]): ToolResult {
  return errorResult(
    [reason, ...outputs.map((output) => trimNewlines(capture.text(output)))].filter(Boolean).join('\n'),
  );
}

function tooLarge({ totalBytes, limit }: BoundedOutput): string {
  return (
    `The output of ${formatBytes(totalBytes)} is past the limit of ${formatBytes(limit)} and is no use in part. ` +
    "Ask for less, or raise the tool's maxOutputBytes."
  );
}

function roundingNotice([first = '', ...others]: readonly string[]): string {
  const more = others.length > 0 ? ` and ${counted(others.length, 'other number')}` : '';
  return (
    `The structured result has rounded ${shortened(first, MAX_SHOWN_DIGITS, '...')}${more}; the text above is exact. ` +
    "To have both exact, let the tool's outputSchema take a string there too."
  );
}

async function jsonResult({ outputSchema }: ResultFormat, capture: Capture): Promise<ToolResult> {
  const { stdout, stderr } = capture;
  if (stdout.isCut) return failed(tooLarge(stdout), capture, stdout);
  const text = trimNewlines(stdout.text());
  let value: Record<string, unknown>;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return failed(`The command's output is not JSON: ${messageOf(error)}`, capture, stdout, stderr);
  }
  if (!outputSchema) return textResult(text);
  const { schemaCheck } = await import('./output-schema.ts');
  const check = await schemaCheck(outputSchema);
  const mismatch = check(value);
  if (mismatch)
    return failed(`The command's output does not fit the tool's outputSchema: ${mismatch}.`, capture, stdout);

  // Structured content is made of doubles. A long number goes there as a string, if the schema lets it.
  const { json, inexact } = quoteInexactNumbers(text);
  const exact: Record<string, unknown> = inexact.length === 0 ? value : JSON.parse(json);
  if (exact === value || !check(exact)) return { ...textResult(text), structuredContent: exact };
  const content = [text, roundingNotice(inexact)].flatMap((part) => textResult(part).content);
  return { content, structuredContent: value };
}

/** Turns a finished command into a tool result. */
async function commandResult(format: ResultFormat, outcome: Outcome, capture: Capture): Promise<ToolResult> {
  capture.finish();
  if (format.output === 'streams') {
    if (outcome.kind === 'exited') return streamsResult(format, outcome.code, capture);
    if (outcome.kind === 'timedOut') return streamsResult(format, undefined, capture);
  }
  const { stdout, stderr } = capture;
  const binary = isBinary(format.output);
  const failure = failureOf(outcome, format);
  if (failure) return failed(failure, capture, binary ? undefined : stdout, stderr);
  if (format.output === 'json') return jsonResult(format, capture);
  if (!binary) return textResult(trimNewlines(capture.text(stdout)) || (format.emptyResult ?? ''));
  if (stdout.isCut) return errorResult(tooLarge(stdout));
  if (stdout.totalBytes === 0) return failed(`The command wrote no ${format.output} data.`, capture, stderr);
  return { content: [binaryContent(stdout.bytes(), format.output, `sysgate://tools/${format.name}/output`)] };
}

const leftoverNote = ({ sandbox }: ResultFormat) => (sandbox ? LEFT_IN_SANDBOX : LEFT_RUNNING);

export async function commandEnd(format: ResultFormat, outcome: Outcome, capture: Capture): Promise<JobEnd> {
  const exitCode = outcome.kind === 'exited' ? outcome.code : undefined;
  const result = await commandResult(format, outcome, capture);
  const noted = withNotes(result, outcome.kind === 'exited' && outcome.hasLeftProcesses ? [leftoverNote(format)] : []);
  return { result: format.sandbox ? withSandboxNotes(noted, format.sandbox) : noted, exitCode };
}

/** Says why the outcome is not known, before whatever output there was. */
export function unknownResult(reason: string, { output }: ResultFormat, capture: Capture): ToolResult {
  capture.finish();
  return failed(reason, capture, isBinary(output) ? undefined : capture.stdout, capture.stderr);
}
