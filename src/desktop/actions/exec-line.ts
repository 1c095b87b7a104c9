import { UserError } from '../../support/errors.ts';
import type { DesktopEntry } from '../apps.ts';

/** The specification has only double quotes, but launchers also take single quotes and backslashes, so files use them. */
const PART = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)|([^\s"'\\]+)/gs;
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/gs;

const unquoted = (word: string): string =>
  word.replace(PART, (_, double?: string, ...others: (string | undefined)[]) =>
    double === undefined ? (others[0] ?? others[1] ?? others[2] ?? '') : double.replace(/\\(["`$\\])/g, '$1'),
  );

/** The arguments that an entry's Exec line stands for when it is given no file. */
export function execArguments({ exec, name, file, icon }: DesktopEntry): string[] {
  if (exec.replace(WORD, '').trim()) throw new UserError(`The Exec line of ${file} has an unclosed quote. Mend it.`);
  const codes: Record<string, string> = { '%': '%', c: name, k: file };
  return (exec.match(WORD) ?? []).map(unquoted).flatMap((word) => {
    if (word === '%i') return icon ? ['--icon', icon] : [];
    if (/^%[fFuUdDnNvm]$/.test(word)) return [];
    return [word.replace(/%([%ckifFuUdDnNvm])/g, (_, code: string) => codes[code] ?? '')];
  });
}
