import type { Widget } from '../atspi/types.ts';
import type { NativeWindow, Point, Rect } from '../screen.ts';

export const contains = (area: Rect, { x, y }: Point): boolean =>
  x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;

export const sameArea = (a: Rect, b: Rect): boolean =>
  a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

export function overlap(a: Rect, b: Rect): Rect | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

const CLIPPING_ROLES = ['scroll pane', 'list', 'table', 'tree', 'tree table'];

/** Whether the widget, last in `path`, has scrolled out of those before it. */
export function isScrolledAway(path: readonly Widget[]): boolean {
  let part = path.at(-1)?.extents;
  for (const { role, extents } of path) {
    if (part && extents && CLIPPING_ROLES.includes(role)) part = overlap(part, extents);
  }
  return !part;
}

/** Turns extents within `top` into desktop pixels. */
export function onDesktop(extents: Rect, top: Widget, { area }: NativeWindow): Rect {
  const frame = top.extents ?? area;
  // On a scaled X11 display, GTK counts in logical pixels.
  const scale = Math.max(1, Math.round(Math.min(area.width / frame.width, area.height / frame.height)));
  // GTK 4 counts from inside the border or shadow that it draws itself.
  const margin = (outer: number, inner: number) => Math.max(0, Math.round((outer - inner * scale) / 2));
  // A frame of the client area's size is the client area, wherever it claims to be. Firefox's is off by its title bar.
  const isClientArea = top.extents && frame.width * scale === area.width && frame.height * scale === area.height;
  const corner = isClientArea ? frame : { x: 0, y: 0 };
  return {
    x: area.x + margin(area.width, frame.width) + (extents.x - corner.x) * scale,
    y: area.y + margin(area.height, frame.height) + (extents.y - corner.y) * scale,
    width: extents.width * scale,
    height: extents.height * scale,
  };
}

/** The smallest rectangle around them all. */
export function bounds(areas: readonly Rect[]): Rect | undefined {
  if (areas.length === 0) return undefined;
  const x = Math.min(...areas.map((area) => area.x));
  const y = Math.min(...areas.map((area) => area.y));
  const right = Math.max(...areas.map((area) => area.x + area.width));
  const bottom = Math.max(...areas.map((area) => area.y + area.height));
  return { x, y, width: right - x, height: bottom - y };
}
