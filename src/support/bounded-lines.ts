const NEWLINE = 0x0a;

/** Splits bytes into lines. A line of more than `maxBytes` is never held, and comes out as undefined. */
export async function* boundedLines(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      const fitted = size <= maxBytes;
      size += end - start;
      if (size <= maxBytes) parts.push(chunk.subarray(start, end));
      else if (fitted) yield undefined;
      if (newline === -1) break;
      if (size <= maxBytes) yield Buffer.concat(parts).toString();
      [parts, size, start] = [[], 0, end + 1];
    }
  }
  if (size > 0 && size <= maxBytes) yield Buffer.concat(parts).toString();
}
