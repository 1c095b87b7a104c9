import { basename } from 'node:path';
import { GAP } from '../words.ts';
import { behindPrefix, blur, doubted, opaque } from './changes.ts';
import { concat, distinct, EMPTY, tracesIn, type Word, wordKey } from './word.ts';

/** What a name surely ends in, within its last part. */
const endingOf = (name: string) =>
  name.slice(Math.max(name.lastIndexOf(GAP), name.lastIndexOf('/'), name.lastIndexOf(':')) + 1);
const isOpenEnded = (name: string) => name.lastIndexOf(GAP) > name.lastIndexOf('/');

/** Whether two paths that start with `/` or `./` start differently. */
function areApart(a: string, b: string): boolean {
  const [first = '', second = ''] = [a, b].map((name) => name.split(GAP)[0]);
  return (
    [first, second].every((start) => /^\.?\//.test(start)) && !first.startsWith(second) && !second.startsWith(first)
  );
}

function mayBeSame(a: string, b: string): boolean {
  if (a.startsWith('&') !== b.startsWith('&')) return false;
  const covers = (open: string, other: string) =>
    isOpenEnded(open) && endingOf(other).endsWith(endingOf(open)) && !areApart(open, other);
  return endingOf(a) === endingOf(b) || covers(a, b) || covers(b, a);
}

/** What a command writes to files, and so may read back. The file behind descriptor 3 is named `&3`. */
export class Files {
  readonly #contents = new Map<string, readonly Word[]>();
  #names: readonly Word[] = [];

  get holdValues(): boolean {
    return [...this.#names, ...[...this.#contents.values()].flat()].some((content) => tracesIn(content).length > 0);
  }

  /** The command may make files or folders of these names. */
  create(names: readonly Word[]): void {
    this.#names = distinct([...this.#names, ...names.filter((name) => tracesIn(name).length > 0)], wordKey);
  }

  /** The values that a glob or a listing may find in the names of files: one hole, or none. */
  get listed(): Word[] {
    return this.#names.length > 0 ? [opaque(doubted(behindPrefix(this.#names)))] : [];
  }

  /** What was written to each file whose name stands anywhere in these texts. */
  namedIn(texts: readonly Word[]): Word[] {
    const mentioned = new Set(texts.flatMap(({ text }) => text.split(/[\s/'"=;@<()]+/)));
    return [...this.#contents].flatMap(([name, written]) => (mentioned.has(basename(name)) ? written : []));
  }

  write(name: string, content: Word): void {
    if (name === '/dev/null') return;
    this.#contents.set(name, distinct([...(this.#contents.get(name) ?? []), doubted(content)], wordKey));
  }

  /** What was written under this very name, and the values in any file that may be the same one. */
  read(given: string): Word {
    const name = given.replace(/^\/(dev|proc\/self)\/fd\//, '&');
    const contents = [...this.#contents].flatMap(([other, written]) => {
      if (other === name || `./${other}` === name) return written;
      const withValues = written.filter((content) => tracesIn(content).length > 0);
      return withValues.length > 0 && mayBeSame(name, other) ? [blur(withValues, 'lines')] : [];
    });
    return contents.length > 0 ? concat(contents) : EMPTY;
  }
}
