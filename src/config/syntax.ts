import type { YAMLError } from 'yaml';
import { errorAt } from './diagnostics.ts';
import type { SourceText } from './source-text.ts';
import type { Diagnostic, Place } from './types.ts';

export const QUOTE_IT = `put the whole value in 'single quotes', or on its own lines below "|"`;

/** Typos that show in the text of a line, and that the parser would describe in its own terms. The first match wins. */
const TYPOS: readonly (readonly [RegExp, string])[] = [
  [/^(?<at>```|~~~)/d, 'this Markdown fence is not YAML; remove the fences and any text outside them'],
  [/^(?<at><{7}|={7}|>{7})/d, 'this is a merge conflict marker; resolve the conflict'],
  [/^ *(?<at>\t+)/d, 'this line is indented with a tab; YAML needs spaces'],
  [
    /^[ -]*(?:[\w-]+:?)?(?<at>[\u00a0\u2000-\u200b\u202f\u3000\ufeff])/d,
    'this is a no-break or invisible space, as pasted from a web page; type an ordinary space',
  ],
  [/^[ -]*[\w-]+: +(?<at>\{\{.*)/d, `YAML reads a value that starts with "{{" as a mapping; ${QUOTE_IT}`],
  [/^[ -]*[\w-]+: +[^\s"'[{|>&#][^#]*?(?<at>:)(?: |$)/d, `YAML reads ": " inside a value as a new key; ${QUOTE_IT}`],
  [/^[ -]*[\w-]+: +(?<at>[@`%])/d, `YAML does not let a value start with this character; ${QUOTE_IT}`],
  [
    /^[ -]*[\w-]+: +(?:"[^"]*"|'[^']*'|\[.*\]|\{.*\}) *(?<at>[^\s#,].*)/d,
    `YAML ends the value at its closing quote or bracket, but the line goes on; ${QUOTE_IT}`,
  ],
  [/^[ -]*[A-Za-z]+(?<at>:)[^\s/]/d, 'a key needs a space after its colon'],
];

const MAX_SCANNED = 2000;
const INDENT = 'line it up with the other keys or items of its level, and write each key as "key: value"';

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: `inside double quotes YAML reads "\\" as an escape; ${QUOTE_IT}`,
  BAD_INDENT: `the indentation is off, or a bracket above is not closed; ${INDENT}`,
  BLOCK_AS_IMPLICIT_KEY: `this line or the next is indented wrongly; ${INDENT}`,
  MULTILINE_IMPLICIT_KEY: `this line has no key, or the next is indented wrongly; ${INDENT}`,
  TAB_AS_INDENT: 'this line is indented with a tab; YAML needs spaces',
};

/** The typo on the line of `place`, if it is a known one. */
export function typoAt(place: Place): Diagnostic | undefined {
  for (const [pattern, message] of TYPOS) {
    const span = pattern.exec(place.sourceLine.slice(0, MAX_SCANNED))?.indices?.groups?.at;
    if (span) return errorAt({ ...place, column: span[0] + 1, length: span[1] - span[0] }, message);
  }
  return undefined;
}

/** The parser's errors in plain words. One typo upsets the lines after it, so known causes hide the rest. */
export function explainSyntax(source: SourceText, errors: readonly YAMLError[]): Diagnostic[] {
  const typos = errors
    .flatMap(({ pos: [start, end] }) => [start, Math.max(start, end - 1)])
    .map((offset) => typoAt(source.place(offset, offset)))
    .filter((typo) => typo !== undefined);
  if (typos.length > 0) return typos;
  const byLine = new Map<number, Diagnostic>();
  for (const { code, message, pos } of errors) {
    const place = source.place(...pos);
    if (byLine.has(place.line)) continue;
    const fault = errorAt(place, ADVICE[code] ?? `this is not valid YAML: ${message}`);
    // The parser puts the text that it stumbled on after a colon.
    byLine.set(place.line, { ...fault, quotation: /: (.+)/s.exec(message)?.[1] });
  }
  return [...byLine.values()];
}
