import { errorResult, type ToolResult, textResult } from '../catalog/content.ts';
import { BoundedOutput } from '../support/bounded-output.ts';
import type { Capture } from './capture.ts';
import type { ResultFormat } from './format.ts';

/** As timeout(1) reports it. */
const TIMEOUT_EXIT_CODE = 124;

const escapedBytes = (text: string) => Buffer.byteLength(JSON.stringify(text)) - '""'.length;

/** As much of a stream's head and tail as takes `room` bytes in JSON, where one byte can become six. */
function fitted(capture: Capture, output: BoundedOutput | undefined, room: number): string {
  const whole = capture.text(output);
  if (!output || escapedBytes(whole) <= room) return whole;
  const saved = output.save();
  const narrowedTo = (limit: number) => {
    const narrower = new BoundedOutput(limit);
    narrower.restore(saved);
    return capture.text(narrower);
  };
  let [fits, tooLong] = [2, Math.min(output.limit, output.totalBytes)];
  while (tooLong - fits > 1) {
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
