import { UserError } from '../../support/errors.ts';
import type { NativeWindow } from '../screen.ts';
import type { Connect } from '../types.ts';
import { orRefusal } from './absent.ts';
import { listWindows } from './windows.ts';

/** The windows that a caller has narrowed its view to. */
export class Targets {
  readonly #colors = new Map<string, string>();

  constructor(private readonly connect: Connect) {}

  /** A window that has closed stops being a target. */
  async list(signal: AbortSignal): Promise<{ window: NativeWindow; color: string }[]> {
    if (this.#colors.size === 0) return [];
    const windows = await listWindows((await this.connect(signal)).screen, signal);
    return [...this.#colors].flatMap(([id, color]) => {
      const window = windows.find((open) => open.id === id);
      if (!window) this.#colors.delete(id);
      return window ? { window, color } : [];
    });
  }

  /** Gives the reason if no border could be drawn. The window is a target all the same. */
  async add(id: string, color: string, signal: AbortSignal): Promise<string | undefined> {
    const drawn = await this.#outline(id, color, signal);
    this.#colors.set(id, color);
    return drawn instanceof UserError ? drawn.message : undefined;
  }

  async remove(id: string, signal: AbortSignal): Promise<void> {
    if (this.#colors.delete(id)) await this.#outline(id, undefined, signal);
  }

  async clear(signal: AbortSignal): Promise<void> {
    for (const id of [...this.#colors.keys()]) await this.remove(id, signal);
  }

  async #outline(id: string, color: string | undefined, signal: AbortSignal) {
    return orRefusal((await this.connect(signal)).screen.outline(id, color, signal));
  }
}
