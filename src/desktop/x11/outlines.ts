import type { XEvent } from 'x11';
import { UserError } from '../../support/errors.ts';
import { type Connection, ifRefused, XError } from './connection.ts';
import { areaOf, isViewable, lineageOf, windowWithId } from './windows.ts';

const THICKNESS = 3;
const INPUT_OUTPUT = 1;
const ABOVE = 0;
const SHAPE = { set: 0, bounding: 0, input: 2 };
const LAYOUT_EVENTS = ['ConfigureNotify', 'MapNotify', 'UnmapNotify', 'DestroyNotify'];

export const NO_OUTLINES = 'This X display lacks the SHAPE extension, so targeted windows get no border.';

async function pixelOf(x: Connection, color: string): Promise<number> {
  const colormap = x.screen.default_colormap;
  if (/^#[\da-f]{6}$/i.test(color)) {
    const [red = 0, green = 0, blue = 0] = Buffer.from(color.slice(1), 'hex');
    return (await x.ask('AllocColor', colormap, red * 257, green * 257, blue * 257)).pixel;
  }
  const named = /^[\w ]{1,40}$/.test(color) && (await x.ask('AllocNamedColor', colormap, color).catch(ifRefused));
  if (!named) throw new UserError(`Unknown colour ${JSON.stringify(color)}. Use a name such as "green", or "#rrggbb".`);
  return named.pixel;
}

/** Borders along the inner edge of windows, where they show even on a maximized one. They take no input. */
export class Outlines {
  readonly #byId = new Map<string, { window: number; border: number }>();
  #isStale = false;
  #following: Promise<void> | undefined;

  constructor(private readonly x: Connection) {
    x.client.on('event', (event: XEvent) => {
      // Borders are override-redirect, and must not chase each other.
      if (!LAYOUT_EVENTS.includes(event.name) || ('overrideRedirect' in event && event.overrideRedirect)) return;
      // If the display is lost or silent, the next call says so.
      this.#follow().catch(() => {});
    });
  }

  async set(id: string, color: string | undefined): Promise<void> {
    const { x } = this;
    if (color === undefined) {
      this.#remove(id);
      return x.sync();
    }
    const [window, backgroundPixel] = await Promise.all([windowWithId(x, id), pixelOf(x, color)]);
    const shape = await x.extension('shape');
    if (!shape) throw new UserError(NO_OUTLINES);
    this.#remove(id);
    const border = x.client.AllocID();
    x.client.CreateWindow(border, x.root, 0, 0, 1, 1, 0, 0, INPUT_OUTPUT, 0, { backgroundPixel, overrideRedirect: 1 });
    shape.Rectangles(SHAPE.set, SHAPE.input, border, 0, 0, []);
    this.#byId.set(id, { window, border });
    await this.#follow();
    await x.sync();
  }

  #remove(id: string): void {
    const outline = this.#byId.get(id);
    if (outline) this.x.client.DestroyWindow(outline.border);
    this.#byId.delete(id);
  }

  /** A burst of events, as from a window being dragged, costs one more pass. */
  #follow(): Promise<void> {
    if (this.#byId.size === 0) return Promise.resolve();
    this.#isStale = true;
    this.#following ??= this.#placeAll();
    return this.#following;
  }

  async #placeAll(): Promise<void> {
    try {
      while (this.#isStale) {
        this.#isStale = false;
        for (const [id, { window, border }] of this.#byId) {
          await this.#place(window, border).catch((error) => {
            if (!(error instanceof XError)) throw error;
            this.#remove(id);
          });
        }
      }
    } finally {
      this.#following = undefined;
    }
  }

  async #place(window: number, border: number): Promise<void> {
    const { x } = this;
    const [area, isShown, lineage, shape] = await Promise.all([
      areaOf(x, window),
      isViewable(x, window),
      lineageOf(x, window),
      x.extension('shape'),
    ]);
    if (!isShown) return x.client.UnmapWindow(border);
    const { width, height } = area;
    shape?.Rectangles(SHAPE.set, SHAPE.bounding, border, 0, 0, [
      [0, 0, width, THICKNESS],
      [0, height - THICKNESS, width, THICKNESS],
      [0, 0, THICKNESS, height],
      [width - THICKNESS, 0, THICKNESS, height],
    ]);
    x.client.ConfigureWindow(border, { ...area, sibling: lineage.at(-1), stackMode: ABOVE });
    x.client.MapWindow(border);
  }
}
