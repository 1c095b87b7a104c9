import { MAX_EDIT_BYTES } from '../../linux/files/edit.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { countLines, linesOf, type Text, withoutEnding } from '../../linux/files/text.ts';
import { sealSecrets } from '../../masking/in-files.ts';
import { runPattern } from '../../process/pattern/pool.ts';
import type { Requester } from '../../support/limiter.ts';
import { formatBytes } from '../../support/units.ts';
import type { Request } from './parameters.ts';

const NO_MATCH = 'the pattern was not found. View the file to see what it holds';
const MIXED_ENDS = String.raw`It has mixed line ends, CRLF and LF, so write \r?\n for the end of a line`;

export function checkSize(bytes: number): void {
  if (bytes > MAX_EDIT_BYTES)
    throw new FileRefusal(`it would be larger than the limit of ${formatBytes(MAX_EDIT_BYTES)}`);
}

export function checkLine(number: number, count: number): void {
  if (number > count) throw new FileRefusal(`there is no line ${number}; the file has ${count}`);
}

const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

const withLf = (text: string) => text.replaceAll('\r\n', '\n');
const withCrlf = (text: string) => withLf(text).replaceAll('\n', '\r\n');

/** A file with both line ends is matched as it is, though a model cannot see which line has which. */
function replaceAcrossLines(text: string, old: string, replacement: string, all: boolean): string {
  if (text.includes(old) || !withLf(text).includes(withLf(old))) return replaceText(text, old, replacement, all);
  const withEndings = [withCrlf, withLf].find((convert) => text.includes(convert(old)));
  if (withEndings) return replaceText(text, withEndings(old), withEndings(replacement), all);
  throw new FileRefusal('old_text spans lines with mixed line ends, CRLF and LF. Replace one line at a time');
}

function replaceText(text: string, old: string, replacement: string, all: boolean): string {
  const first = text.indexOf(old);
  if (first < 0)
    throw new FileRefusal('old_text was not found. View the file, and copy the text with its spaces and tabs');
  const second = text.indexOf(old, first + 1);
  if (second >= 0 && !all) {
    const [a, b] = [first, second].map((at) => countLines(text.slice(0, at + 1)));
    throw new FileRefusal(
      `old_text occurs more than once, at lines ${a} and ${b}. Add the text around the one you mean, or use replace_all`,
    );
  }
  const parts = text.split(old);
  checkSize(text.length + (parts.length - 1) * (replacement.length - old.length));
  return parts.join(replacement);
}

async function replacePattern(text: string, pattern: string, replacement: string, all: boolean, requester: Requester) {
  // As in sed, ^ and $ match at each line and a dot stays within one.
  const change = { pattern: `(?m)${pattern}`, replacement, all, maxBytes: MAX_EDIT_BYTES };
  // A pattern that can match nothing at all, such as ^, would find one more line after the last newline.
  const [matchesEmpty] = await runPattern('test', { pattern, groups: [['']] }, requester);
  const body = matchesEmpty ? withoutEnding(text) : text;
  const { bytes, count } = await runPattern('replace', { ...change, bytes: Buffer.from(body) }, requester);
  if (count === 0) throw new FileRefusal(text.includes('\r\n') ? `${NO_MATCH}. ${MIXED_ENDS}` : NO_MATCH);
  return Buffer.from(bytes).toString() + text.slice(body.length);
}

/** For each line, whether the request's pattern or line numbers pick it. */
async function pick(lines: string[], request: Request, requester: Requester): Promise<boolean[]> {
  const { pattern, line_number: first = 1, end_line: last = first } = request;
  if (!pattern) {
    checkLine(last, lines.length);
    return lines.map((_, index) => index + 1 >= first && index < last);
  }
  const picked = await runPattern('test', { pattern, groups: lines.map((line) => [withoutEnding(line)]) }, requester);
  if (!picked.includes(true)) throw new FileRefusal(NO_MATCH);
  return picked;
}

/** The file's text after the request, which has passed `checkUsage`. */
export async function changedText(file: Text, request: Request, requester: Requester): Promise<string> {
  const { text, unseal } = sealSecrets(file.text);
  return unseal(await applied({ ...file, text }, request, requester), MAX_EDIT_BYTES);
}

async function applied({ text, adopt }: Text, request: Request, requester: Requester): Promise<string> {
  const { operation, pattern, old_text = '' } = request;
  const [content, replacement] = [adopt(request.content ?? ''), adopt(request.replacement ?? '')];
  switch (operation) {
    case 'create':
      return content;
    case 'append':
      return ended(text) + ended(content);
    case 'prepend':
      return ended(content) + text;
    case 'replace':
    case 'replace_all': {
      const all = operation === 'replace_all';
      if (pattern) return replacePattern(text, pattern, replacement, all, requester);
      return replaceAcrossLines(text, adopt(old_text), replacement, all);
    }
  }
  const lines = [...linesOf(text)];
  const picked = await pick(lines, request, requester);
  checkSize(text.length + picked.filter(Boolean).length * content.length);
  const change = (line: string) => {
    if (operation === 'insert_after') return ended(line) + ended(content);
    return operation === 'insert_before' ? ended(content) + line : '';
  };
  return lines.map((line, index) => (picked[index] ? change(line) : line)).join('');
}
