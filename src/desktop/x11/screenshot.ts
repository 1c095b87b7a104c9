import { UserError } from '../../support/errors.ts';
import type { Rect, Screenshot } from '../screen.ts';
import type { Connection } from './connection.ts';
import { encodePng } from './png.ts';
import { areaOf } from './windows.ts';

const Z_PIXMAP = 2;
const ALL_PLANES = 0xffffffff;

export const NO_CAPTURE = 'Screenshots need an X display with 24-bit colour, which this one lacks.';

export function canCapture({ display, screen }: Connection): boolean {
  return screen.root_depth === 24 && display.format[24]?.bits_per_pixel === 32 && display.image_byte_order === 0;
}

function visiblePart(wanted: Rect, desktop: Rect): Rect {
  const x = Math.max(0, Math.floor(wanted.x));
  const y = Math.max(0, Math.floor(wanted.y));
  const width = Math.min(desktop.width, Math.ceil(wanted.x + wanted.width)) - x;
  const height = Math.min(desktop.height, Math.ceil(wanted.y + wanted.height)) - y;
  if (width > 0 && height > 0) return { x, y, width, height };
  throw new UserError(
    `That area is outside the desktop, which is ${desktop.width}x${desktop.height}. Move the window into view, or choose another area.`,
  );
}

export async function screenshot(x: Connection, wanted: Rect | undefined, maxSide: number): Promise<Screenshot> {
  if (!canCapture(x)) throw new UserError(NO_CAPTURE);
  const desktop = await areaOf(x, x.root);
  const area = visiblePart(wanted ?? desktop, desktop);
  const { data } = await x.ask('GetImage', Z_PIXMAP, x.root, area.x, area.y, area.width, area.height, ALL_PLANES);
  const scale = Math.min(1, maxSide / Math.max(area.width, area.height));
  return { png: await encodePng(data, area, scale), area, scale };
}
