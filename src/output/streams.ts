import { errorResult, type ToolResult, textResult } from '../catalog/content.ts';
import { BoundedOutput } from '../support/bounded-output.ts';
import type { Capture } from './capture.ts';
import type { ResultFormat } from './format.ts';

/** As timeout(1) reports it. */
const TIMEOUT_EXIT_CODE = 124;

/** How many bytes JSON adds to each ASCII character. */
const ADDED_BYTES = Uint8Array.from({ length: 128 }, (_, code) => JSON.stringify(String.fromCharCode(code)).length - 3);
/** The share of the room that may go unused, so that fitting megabytes takes few tries. */
const TOLERANCE = 1 / 4096;

function escapedBytes(text: string): number {
  let size = Buffer.byteLength(text);
  for (let at = 0; at < text.length; at++) size += ADDED_BYTES[text.charCodeAt(at)] ?? 0;
  return size;
}

/** As much of a stream's head and tail as takes `room` bytes in JSON, where one byte can become six. */
function fitted(capture: Capture, output: BoundedOutput | undefined, room: number): string {
  const whole = capture.text(output);
  if (!output || escapedBytes(whole) <= room) return whole;
  const bytes = output.bytes();
  const narrowedTo = (limit: number) => {
    const narrower = new BoundedOutput(limit);
    narrower.refill(bytes, output.totalBytes);
    return capture.text(narrower);
  };
  let [fits, tooLong] = [2, Math.min(output.limit, output.totalBytes)];
  while (tooLong - fits > Math.max(1, room * TOLERANCE)) {
    const middle = Math.floor((fits + tooLong) / 2);
    if (escapedBytes(narrowedTo(middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return narrowedTo(fits);
}

export const streamsFormat = (name: string, timeoutSeconds: number, maxBytes: number): ResultFormat => ({
  name,
  output: 'streams',
  timeoutSeconds,
  ignoreExitCodes: [],
  maxStdoutBytes: maxBytes,
  maxStderrBytes: maxBytes,
  secrets: [],
});

/** Both streams and the exit code as JSON text of at most `maxStdoutBytes` in all. No `code` means a timeout. */
export function streamsResult(format: ResultFormat, code: number | undefined, capture: Capture): ToolResult {
  const ending = { exit_code: code ?? TIMEOUT_EXIT_CODE, timed_out: code === undefined, ...format.fields };
  const json = (stdout: string, stderr: string) => JSON.stringify({ stdout, stderr, ...ending });
  const room = format.maxStdoutBytes - Buffer.byteLength(json('', ''));
  let [stdout, stderr] = [capture.text(capture.stdout), capture.text(capture.stderr)];
  if (escapedBytes(stdout) + escapedBytes(stderr) > room) {
    capture.keep();
    capture.finish();
    // Each stream is sure of half the room, and gets what the other leaves.
    stderr = fitted(capture, capture.stderr, Math.max(room / 2, room - escapedBytes(stdout)));
    stdout = fitted(capture, capture.stdout, room - escapedBytes(stderr));
  }
  const succeeded = code !== undefined && (code === 0 || format.ignoreExitCodes.includes(code));
  return (succeeded ? textResult : errorResult)(json(stdout, stderr));
}
