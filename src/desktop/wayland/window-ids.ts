const MAX_REMEMBERED = 10_000;

/** Short numbers, which a model can repeat, for windows that the desktop knows by long names. None is used twice. */
export class WindowIds {
  readonly #ids = new Map<string, string>();
  #last = 0;

  of(key: string): string {
    const id = this.#ids.get(key) ?? String(++this.#last);
    // The map's order is that of last use, so the window that is forgotten closed long ago.
    this.#ids.delete(key);
    this.#ids.set(key, id);
    const [oldest = ''] = this.#ids.keys();
    if (this.#ids.size > MAX_REMEMBERED) this.#ids.delete(oldest);
    return id;
  }

  keyOf(id: string): string | undefined {
    return [...this.#ids].find(([, known]) => known === id)?.[0];
  }
}
