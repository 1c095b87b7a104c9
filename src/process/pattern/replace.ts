import type { RE2JS } from 're2js';
import { UserError } from '../../support/errors.ts';
import { compilePattern } from '../../support/pattern.ts';
import { formatBytes } from '../../support/units.ts';

const REFERENCE = /(\$(?:\$|\d+|\w+|\{\w+\}))/;
const CHUNK_LENGTH = 64 * 1024;

interface Replacement {
  /** UTF-8. */
  readonly bytes: Uint8Array;
  readonly pattern: string;
  readonly replacement: string;
  readonly all: boolean;
  readonly maxBytes: number;
}

/** Literal text and group numbers. A name that is no group, such as `$HOME`, is text. */
function parseTemplate(template: string, compiled: RE2JS): (string | number)[] {
  const named = new Map(Object.entries(compiled.namedGroups()));
  return template.split(REFERENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === '$$') return '$';
    const name = part.replace(/[${}]/g, '');
    if (!/^\d+$/.test(name)) return named.get(name) ?? part;
    if (Number(name) <= compiled.groupCount()) return Number(name);
    throw new UserError(`The replacement uses ${part}, but the pattern has no such group. Write $$ for a dollar sign.`);
  });
}

/** Gathers text, and gives up as soon as there is too much. */
function collector(maxBytes: number) {
  const chunks: Buffer[] = [];
  let [pending, total] = ['', 0];
  function flush(): void {
    total += Buffer.byteLength(pending);
    if (total > maxBytes) throw new UserError(`The result would be larger than the limit of ${formatBytes(maxBytes)}.`);
    chunks.push(Buffer.from(pending));
    pending = '';
  }
  return {
    add(text: string): void {
      pending += text;
      if (pending.length >= CHUNK_LENGTH) flush();
    },
    finish(): Uint8Array {
      flush();
      return Buffer.concat(chunks);
    },
  };
}

export function replace({ bytes, pattern, replacement, all, maxBytes }: Replacement) {
  const compiled = compilePattern(pattern);
  const template = parseTemplate(replacement, compiled);
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const matcher = compiled.matcher(text);
  const output = collector(maxBytes);
  let [count, copied, from] = [0, 0, 0];
  while ((all || count === 0) && from <= text.length && matcher.find(from)) {
    const [start, end] = [matcher.start(), matcher.end()];
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    // As in Go, an empty match right after another match does not count.
    if (count > 0 && end === copied) continue;
    output.add(text.slice(copied, start));
    for (const part of template) output.add(typeof part === 'string' ? part : (matcher.group(part) ?? ''));
    copied = end;
    count++;
  }
  output.add(text.slice(copied));
  return { bytes: output.finish(), count };
}
