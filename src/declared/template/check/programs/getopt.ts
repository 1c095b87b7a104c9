import { GAP } from '../../words.ts';
import { slice, type Word } from '../word.ts';

interface Options {
  /** Each option given, by letter or long name, with the argument that holds its value. */
  readonly given: readonly { readonly name: string; readonly value?: Word }[];
  readonly operands: readonly Word[];
}

export const names = (list: string): string[] => list.split(/\s+/);

/** Reads arguments as getopt does. `valued` options take a value; with `permute`, options may follow operands. */
export function getopt(args: readonly Word[], valued: readonly string[], permute = false): Options {
  const given: { name: string; value?: Word }[] = [];
  const operands: Word[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg && arg.text !== '--'; arg = rest.shift()) {
    const { text } = arg;
    if (text.startsWith('--')) {
      const name = text.slice(2).split('=')[0] ?? '';
      given.push({ name, value: text.includes('=') ? arg : valued.includes(name) ? rest.shift() : undefined });
    } else if (/^(-.|\+[a-zA-Z])/s.test(text)) {
      for (const [at, name] of [...text.slice(1)].entries()) {
        const takesValue = valued.includes(name);
        const isLast = at === text.length - 2;
        given.push({ name, value: takesValue && isLast ? rest.shift() : takesValue || name === GAP ? arg : undefined });
        if (takesValue) break;
      }
    } else {
      operands.push(arg);
      if (!permute) break;
    }
  }
  return { given, operands: [...operands, ...rest] };
}

export const has = ({ given }: Options, wanted: readonly string[]) => given.some(({ name }) => wanted.includes(name));

/** The values of the `wanted` options, and of any option whose name is not fixed. */
export const valuesFor = ({ given }: Options, wanted: readonly string[]): Word[] =>
  given.flatMap(({ name, value }) => (value && (wanted.includes(name) || name.includes(GAP)) ? [value] : []));

/** An option's value without the option, where the two are one argument. */
export const bare = (word: Word) => slice(word, /^(--[\w-]+=|-[a-zA-Z](?=.))?/s.exec(word.text)?.[0].length ?? 0);

export const programOf = (word: Word | undefined) => word?.text.split('/').at(-1) ?? '';

/** A table whose keys list several names, as a map from each name. */
export const byName = <Value>(table: Readonly<Record<string, Value>>): ReadonlyMap<string, Value> =>
  new Map(Object.entries(table).flatMap(([list, value]) => names(list).map((name) => [name, value] as const)));
