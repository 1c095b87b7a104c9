import { UserError } from '../../support/errors.ts';
import type { DesktopEntry } from '../apps.ts';
import { quote } from '../view/format.ts';

/** The specification has only double quotes, but launchers also take single quotes and backslashes, so files use them. */
const PART = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)|([^\s"'\\]+)/gs;
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/gs;

const unquoted = (word: string): string =>
  word.replace(PART, (_, double?: string, ...others: (string | undefined)[]) =>
    double === undefined ? (others[0] ?? others[1] ?? others[2] ?? '') : double.replace(/\\(["`$\\])/g, '$1'),
  );

const codesIn = (word: string): string[] => [...word.matchAll(/%(.)/g)].map(([, code = '']) => code);

/** Refuses an entry that has no safe place for `target`, which is an absolute path or a URL. */
function checkOpens({ name, file }: DesktopEntry, words: readonly string[], target: string): void {
  const places = words.filter((word) => codesIn(word).some((code) => 'fFuU'.includes(code)));
  // Among other quoted text, as in sh -c 'view %f', the name could be run as a command.
  const isInScript = (word: string) => /["'\\]/.test(word) && !/^(--?[\w-]+=)?%.$/.test(unquoted(word));
  if (places.length === 0 || places.some(isInScript)) {
    throw new UserError(
      `${file} has no place for a file. Launch ${quote(name)} without open, and use its Open dialog.`,
    );
  }
  const takesUrls = places.some((word) => codesIn(word).some((code) => 'uU'.includes(code)));
  if (!takesUrls && !target.startsWith('/')) throw new UserError(`${quote(name)} opens no URL. Give a file's path.`);
}

/** The arguments that an entry's Exec line stands for. `target` is the absolute path or the URL to open, if any. */
export function execArguments(entry: DesktopEntry, target?: string): string[] {
  const { exec, name, file, icon } = entry;
  if (exec.replace(WORD, '').trim()) throw new UserError(`The Exec line of ${file} has an unclosed quote. Mend it.`);
  const words = exec.match(WORD) ?? [];
  if (target) checkOpens(entry, words, target);
  const codes: Record<string, string | undefined> = { '%': '%', c: name, k: file };
  for (const code of 'fFuU') codes[code] = target;
  return words.map(unquoted).flatMap((word) => {
    if (word === '%i') return icon ? ['--icon', icon] : [];
    if (/^%[fFuUdDnNvm]$/.test(word)) return codes[word.slice(1)] ?? [];
    return [word.replace(/%([%ckifFuUdDnNvm])/g, (_, code: string) => codes[code] ?? '')];
  });
}
