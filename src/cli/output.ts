import type { ContentBlock } from '@modelcontextprotocol/client';
import type { ResourceContents } from '../catalog/content.ts';
import { escapeControls, withControlsShown } from '../support/quoting.ts';

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

export const printJson = (value: unknown): void => print(withControlsShown(JSON.stringify(value, null, 2)));

/** A server's words about itself, with no control character left to steer the terminal. */
export const printable = (text: string): string => escapeControls(text, { keep: '\n\t', spell: () => '\uFFFD' });

/** Names in a column, each followed by its description on one line. */
export function printTable(rows: readonly (readonly [string, string | undefined])[]): void {
  const width = rows.reduce((widest, [name]) => Math.max(widest, name.length), 0);
  for (const [name, description = ''] of rows) {
    print(printable(`${name.padEnd(width)}  ${description.trim().replace(/\s+/g, ' ')}`.trimEnd()));
  }
}

function writeBytes(stream: NodeJS.WriteStream, base64: string, mimeType = 'binary data'): void {
  const bytes = Buffer.from(base64, 'base64');
  if (!stream.isTTY) stream.write(bytes);
  else stream.write(`[${printable(mimeType)}, ${bytes.length} bytes: redirect the output to a file to save it]\n`);
}

function writeLines(stream: NodeJS.WriteStream, text: string): void {
  stream.write(text === '' || text.endsWith('\n') ? text : `${text}\n`);
}

export function writeResource(contents: ResourceContents, stream: NodeJS.WriteStream = process.stdout): void {
  if ('blob' in contents) writeBytes(stream, contents.blob, contents.mimeType);
  else if (stream.isTTY) writeLines(stream, contents.text);
  else stream.write(contents.text);
}

const isBinary = (block: ContentBlock) => 'data' in block || (block.type === 'resource' && 'blob' in block.resource);

/** Text that comes with bytes goes to stderr, so that a redirected image is a valid file. */
export function writeContent(blocks: readonly ContentBlock[], stream: NodeJS.WriteStream): void {
  const textStream = blocks.some(isBinary) ? process.stderr : stream;
  for (const block of blocks) {
    if (block.type === 'text') writeLines(textStream, block.text);
    else if (block.type === 'resource_link') writeLines(textStream, block.uri);
    else if (block.type === 'resource') writeResource(block.resource, isBinary(block) ? stream : textStream);
    else writeBytes(stream, block.data, block.mimeType);
  }
}
