import type { Widget } from '../../atspi/types.ts';
import type { NativeWindow, Point, Rect } from '../../screen.ts';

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

/** The part of a widget that shows, in desktop pixels. `path` runs from its top-level widget down to it. */
export function visibleArea(path: readonly Widget[], window: NativeWindow): Rect | undefined {
  const widget = path.at(-1);
  if (!widget || window.minimized || widget.states.includes('hidden')) return undefined;
  if (path.length === 1) return window.area;
  let part = widget.extents;
  for (const { role, extents } of path) {
    if (part && extents && role === 'scroll pane') part = overlap(part, extents);
  }
  if (!part) return undefined;

  const { area } = window;
  const frame = path[0]?.extents?.width ? path[0].extents : area;
  // On a scaled X11 display, GTK counts in logical pixels.
  const scale = Math.max(1, Math.round(Math.min(area.width / frame.width, area.height / frame.height)));
  // GTK 4 counts from inside the border or shadow that it draws itself.
  const margin = (outer: number, inner: number) => Math.max(0, Math.round((outer - inner * scale) / 2));
  return overlap(area, {
    x: area.x + margin(area.width, frame.width) + part.x * scale,
    y: area.y + margin(area.height, frame.height) + part.y * scale,
    width: part.width * scale,
    height: part.height * scale,
  });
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
