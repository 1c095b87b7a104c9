import { closeSync, openSync, readSync } from 'node:fs';
import { LineCounter } from 'yaml';
import { codeOf, messageOf, UserError } from '../support/errors.ts';
import type { Place } from './types.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

const READ_FAILURES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder; name a file in it',
  EACCES: 'permission denied; let the user who runs sysgate read it',
};

/** One for all files. A new one of this size for each included file would keep the garbage collector busy. */
const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);

/** Reads by count, not by size, so that a pipe or an endless device is bounded too. The next call reuses the bytes. */
function readBytes(file: string): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    for (let size = 0; size < buffer.length; ) {
      const count = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (count === 0) return buffer.subarray(0, size);
      size += count;
    }
  } finally {
    closeSync(descriptor);
  }
  throw new UserError('it is larger than 4 MiB; move long text to a contentFile, or split the file with "include"');
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) throw new UserError('it is not text in UTF-8 or UTF-16; save it as plain UTF-8');
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    throw new UserError(`line ${line} is not valid ${encoding.toUpperCase()}; save the file as UTF-8`);
  }
}

/** The text of a config file, with `\n` line ends. Throws a UserError if there is none. */
export class SourceText {
  readonly file: string;
  readonly text: string;
  readonly #lines = new LineCounter();

  constructor(file: string) {
    this.file = file;
    try {
      this.text = decode(readBytes(file)).replace(/\r+\n|\r/g, '\n');
    } catch (error) {
      throw new UserError(`cannot read ${file}: ${READ_FAILURES[codeOf(error) ?? ''] ?? messageOf(error)}`);
    }
    this.#lines.addNewLine(0);
    for (const { index } of this.text.matchAll(/\n/g)) this.#lines.addNewLine(index + 1);
  }

  /** The span between two offsets, cut at the end of its first line. */
  place(start: number, end: number): Place {
    const { line, col: column } = this.#lines.linePos(start);
    const lineStart = start - column + 1;
    const lineEnd = (this.#lines.lineStarts[line] ?? this.text.length + 1) - 1;
    return {
      file: this.file,
      line,
      column,
      length: Math.max(1, Math.min(end, lineEnd) - start),
      sourceLine: this.text.slice(lineStart, lineEnd),
    };
  }
}
