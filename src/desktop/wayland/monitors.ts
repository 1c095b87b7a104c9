import { UserError } from '../../support/errors.ts';
import type { Point, Rect } from '../screen.ts';
import { bounds, contains } from '../view/geometry.ts';

export function boundsOf(monitors: readonly Rect[]): Rect {
  const desktop = bounds(monitors);
  if (!desktop) throw new UserError('The desktop has no active monitor. Turn one on.');
  return desktop;
}

/** The desktop's area. Refuses a point that is off the monitors, which a compositor would silently move. */
export function boundsHolding(monitors: readonly Rect[], points: readonly Point[]): Rect {
  const outside = points.find((point) => !monitors.some((monitor) => contains(monitor, point)));
  if (outside) throw new UserError(`(${outside.x}, ${outside.y}) is on no monitor. desktop_status lists them.`);
  return boundsOf(monitors);
}

export function visiblePart(area: Rect, desktop: Rect): Rect {
  const x = Math.round(Math.max(area.x, desktop.x));
  const y = Math.round(Math.max(area.y, desktop.y));
  const width = Math.round(Math.min(area.x + area.width, desktop.x + desktop.width)) - x;
  const height = Math.round(Math.min(area.y + area.height, desktop.y + desktop.height)) - y;
  if (width > 0 && height > 0) return { x, y, width, height };
  throw new UserError('That area is off the screen. desktop_status lists the monitors.');
}
