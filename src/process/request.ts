import { UserError } from '../support/errors.ts';
import { formatBytes } from '../support/units.ts';
import type { Command } from './command.ts';
import { splitEnvironment } from './shell-variables.ts';

/** Linux's MAX_ARG_STRLEN, which counts the closing NUL. */
const MAX_STRING_BYTES = 128 * 1024;
/** Linux allows a quarter of the stack limit, 2 MiB by default, with a pointer and a NUL for each string. */
const MAX_TOTAL_BYTES = 2 * 1024 * 1024 - 4096;
const OVERHEAD_BYTES = 9;
/** How many fields come before the variables. */
const SETTINGS = 5;
export const SIZE_DIGITS = 9;
/** No UTF-8 text has this byte, so no value can end its own field. */
const FIELD_END = 0xfe;

function checkKernelLimits(sizes: readonly number[]): void {
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  if (largest >= MAX_STRING_BYTES) {
    throw new UserError(
      `A value of ${formatBytes(largest)} is past the kernel's 128 KiB limit for one argument or variable. ` +
        'Send less, or have the tool take it through "stdin". A script counts too, and grows with each array item.',
    );
  }
  if (sizes.reduce((sum, size) => sum + size + OVERHEAD_BYTES, 0) > MAX_TOTAL_BYTES) {
    throw new UserError(`The values together are past the kernel's 2 MiB limit for a command. Send less.`);
  }
}

/** Shell text that pipes the programs together, taking their words from the fields that start at position `first`. */
export function pipelineOver(programs: readonly (readonly string[])[], first: number): string {
  let next = first;
  const stages = programs.map(({ length }) => {
    next += length;
    return `become_program "\${@:${next - length}:${length}}"`;
  });
  return stages.join(' | ');
}

/** A command in the form that the launcher reads: fields that it splits, and never reads as shell text. */
export const encodeRequest = (command: Command, mergeOutput: boolean): Buffer =>
  encodeFields(fieldsOf(command, mergeOutput));

/** What become-command.sh takes. */
export function fieldsOf(command: Command, mergeOutput: boolean): string[] {
  const { cwd, stdin = '' } = command;
  const { variables, programs } = splitEnvironment(command);
  const pipeline = programs.length > 1 ? pipelineOver(programs, SETTINGS + variables.length + 1) : '';
  const settings = [mergeOutput ? 'merge' : '', cwd, stdin, String(variables.length), pipeline];
  const fields = [...settings, ...variables, ...programs.flat()];
  checkKernelLimits(fields.slice(SETTINGS).map((field) => Buffer.byteLength(field)));
  return fields;
}

/** Their size, then each field with its end mark. */
export function encodeFields(fields: readonly string[]): Buffer {
  if (fields.some((field) => field.includes('\0'))) {
    throw new UserError('A value holds a NUL character, which cannot be passed to a command. Remove it.');
  }
  const size = fields.reduce((sum, field) => sum + Buffer.byteLength(field) + 1, 0);
  const request = Buffer.alloc(SIZE_DIGITS + size, FIELD_END);
  let at = request.write(String(size).padStart(SIZE_DIGITS, '0'));
  for (const field of fields) at += request.write(field, at) + 1;
  return request;
}
