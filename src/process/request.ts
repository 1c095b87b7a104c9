import { UserError } from '../support/errors.ts';
import { formatBytes } from '../support/units.ts';
import type { Command } from './command.ts';

/** Linux's MAX_ARG_STRLEN, which counts the closing NUL. */
const MAX_STRING_BYTES = 128 * 1024;
/** Linux allows a quarter of the stack limit, 2 MiB by default, with a pointer and a NUL for each string. */
const MAX_TOTAL_BYTES = 2 * 1024 * 1024 - 4096;
const OVERHEAD_BYTES = 9;

function checkKernelLimits(sizes: readonly number[]): void {
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  if (largest >= MAX_STRING_BYTES) {
    throw new UserError(
      `A value of ${formatBytes(largest)} is past the kernel's 128 KiB limit for one argument or variable. ` +
        'Send less, or have the tool take it through "stdin".',
    );
  }
  if (sizes.reduce((sum, size) => sum + size + OVERHEAD_BYTES, 0) > MAX_TOTAL_BYTES) {
    throw new UserError(`The values together are past the kernel's 2 MiB limit for a command. Send less.`);
  }
}

/** A command in the form that the launcher reads: counted fields, so that no value is ever parsed. */
export function encodeRequest({ argv, env, cwd, stdin = '' }: Command, mergeOutput: boolean): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const settings = [mergeOutput ? 'merge' : '', cwd, stdin, String(variables.length)];
  const fields = [...settings, ...variables, ...argv];
  if (fields.some((field) => field.includes('\0'))) {
    throw new UserError('A value holds a NUL character, which cannot be passed to a command. Remove it.');
  }
  const sizes = fields.map((field) => Buffer.byteLength(field));
  checkKernelLimits(sizes.slice(settings.length));
  // Joined as text, two halves of a surrogate pair in neighbouring fields would fuse and shift the counts.
  return `${sizes.join(' ')}\n${fields.map((field) => field.replace(/\p{Surrogate}/gu, '\ufffd')).join('')}`;
}
