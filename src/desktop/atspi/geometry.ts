import type { Point, Rect } from '../screen.ts';
import { addressOf, GetChildren, GetExtents, isObject, SCREEN_COORDINATES, WINDOW_COORDINATES } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** GTK 3 puts what is out of view at the lowest integer. */
const NOWHERE = -(2 ** 30);
export const CORNER: Point = { x: 0, y: 0 };

/** A menu's window coordinates start at its own popup, so screen ones are better. GTK 4 has none. */
export const coordinatesOf = (visit: Visit): number =>
  visit.toolkit === 'gtk4' ? WINDOW_COORDINATES : SCREEN_COORDINATES;

export async function extentsOf(visit: Visit, address: Address, origin: Point): Promise<Rect | undefined> {
  const box = await visit.ask(address, GetExtents, coordinatesOf(visit));
  if (!box) return undefined;
  const [x, y, width, height] = box;
  if (x < NOWHERE || y < NOWHERE || width <= 0 || height <= 0) return undefined;
  return { x: x - origin.x, y: y - origin.y, width, height };
}

/** On Wayland GTK 3 counts from the edge of its shadow, and the compositor from the edge of the content. */
async function contentCorner(visit: Visit, window: Address): Promise<Point> {
  const children = ((await visit.ask(window, GetChildren)) ?? []).filter(isObject).slice(0, 8);
  const boxes = await Promise.all(children.map((child) => extentsOf(visit, addressOf(child), CORNER)));
  const placed = boxes.filter((box) => box !== undefined).filter((box) => box.x >= 0 && box.y >= 0);
  if (placed.length === 0) return CORNER;
  return { x: Math.min(...placed.map((box) => box.x)), y: Math.min(...placed.map((box) => box.y)) };
}

/** Where a top-level window's client area starts, in the coordinates that `extentsOf` asks for. */
export async function originOf(visit: Visit, window: Address): Promise<Point> {
  if (visit.toolkit === 'gtk4') return CORNER;
  // Qt's window coordinates for a window are wrong, but its screen ones leave the frame out.
  if (visit.toolkit === 'qt') return (await extentsOf(visit, window, CORNER)) ?? CORNER;
  const [onScreen, inWindow] = await Promise.all([
    visit.ask(window, GetExtents, SCREEN_COORDINATES),
    visit.ask(window, GetExtents, WINDOW_COORDINATES),
  ]);
  if (!onScreen || !inWindow) return CORNER;
  const origin = { x: onScreen[0] - inWindow[0], y: onScreen[1] - inWindow[1] };
  const isSurface = visit.bus.isWayland && origin.x === 0 && origin.y === 0;
  return isSurface ? contentCorner(visit, window) : origin;
}
