const BOM = '\uFEFF';

/** A file's text as a model sees it: no byte order mark, and lines that end in LF unless the file mixes its endings. */
export interface Text {
  readonly text: string;
  /** Brings a model's text into the same form. */
  adopt(given: string): string;
  /** Puts the file's mark and line endings back. */
  encode(text: string): Buffer;
}

export function decodeText(bytes: Buffer): Text {
  const whole = bytes.toString();
  const mark = whole.startsWith(BOM) ? BOM : '';
  const body = whole.slice(mark.length);
  const [hasCrlf, hasLf] = [body.includes('\r\n'), /(?<!\r)\n/.test(body)];
  // With both kinds or neither, there is no one ending to keep.
  const toLf = (text: string) => (hasCrlf === hasLf ? text : text.replaceAll('\r\n', '\n'));
  return {
    text: toLf(body),
    adopt: toLf,
    encode: (text) => Buffer.from(mark + (hasCrlf && !hasLf ? text.replaceAll('\n', '\r\n') : text)),
  };
}

/** Each line with its ending, if it has one. */
export function* linesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    yield text.slice(start, end);
    start = end;
  }
}

export function countLines(text: string): number {
  let count = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export const withoutEnding = (line: string): string => line.replace(/\r?\n$/, '');
