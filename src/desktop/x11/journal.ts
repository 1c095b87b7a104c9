import type { Connection } from './connection.ts';

const PROPERTY = '_SYSGATE_INPUT';
const KINDS = ['key', 'button', 'mapping', 'locks'] as const;
const [REPLACE, APPEND] = [0, 2];

/**
 * Something to undo. `code` is a keycode or a button, and for `locks` the locked modifiers. `value` is the keysym of a
 * `mapping`, and the group of `locks`.
 */
interface Entry {
  readonly kind: (typeof KINDS)[number];
  readonly code: number;
  readonly value: number;
}

/** What input has touched. It is kept on the root window, where it outlasts a killed gateway. */
export class Journal {
  private constructor(
    private readonly x: Connection,
    private readonly property: number,
    private readonly type: number,
    public entries: Entry[],
  ) {}

  static async open(x: Connection): Promise<Journal> {
    const [property, type, words] = await Promise.all([
      x.atom(PROPERTY),
      x.atom('CARDINAL'),
      x.numbers(x.root, PROPERTY),
    ]);
    const entries: Entry[] = [];
    for (let at = 0; at < words.length; at += 3) {
      const [index = -1, code = 0, value = 0] = words.slice(at, at + 3);
      const kind = KINDS[index];
      if (kind && code <= 0xff) entries.push({ kind, code, value });
    }
    return new Journal(x, property, type, entries);
  }

  /** The server takes requests in order, so an entry is stored before whatever is sent next. */
  add(kind: Entry['kind'], code: number, value = 0): void {
    if (this.entries.some((entry) => entry.kind === kind && entry.code === code && entry.value === value)) return;
    this.#write(this.entries.length === 0 ? REPLACE : APPEND, [{ kind, code, value }]);
    this.entries.push({ kind, code, value });
  }

  /** Forgets one kind of entry, once it has been undone. */
  drop(kind: Entry['kind']): void {
    if (this.of(kind).length === 0) return;
    this.entries = this.entries.filter((entry) => entry.kind !== kind);
    if (this.entries.length > 0) this.#write(REPLACE, this.entries);
    else this.x.client.DeleteProperty(this.x.root, this.property);
  }

  of(kind: Entry['kind']): Entry[] {
    return this.entries.filter((entry) => entry.kind === kind);
  }

  #write(mode: number, entries: Entry[]): void {
    const words = entries.flatMap(({ kind, code, value }) => [KINDS.indexOf(kind), code, value]);
    this.x.client.ChangeProperty(mode, this.x.root, this.property, this.type, 32, words);
  }
}
