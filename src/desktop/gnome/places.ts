// On GNOME an application knows its windows' titles and sizes, but not their places. The shell's own accessibility
// tree has the place of each surface that it draws, but no titles. The two are paired by size.
import type { Widget } from '../atspi/types.ts';
import type { Rect } from '../screen.ts';

/** The most that shadows or a title bar add to a window's size. */
const MAX_MARGIN = 160;
/** A surface that adds this much more in height than in width has a title bar above the window. */
const MIN_TITLE_BAR = 12;
/** A shadow falls downwards: the share of it that is above the window, in GTK 4 and libadwaita. */
const SHADOW_ABOVE = 0.45;

/** A window or popup as the shell draws it, with its shadow. */
export interface Surface {
  readonly key: string;
  readonly area: Rect;
  readonly scale: number;
  readonly isShown: boolean;
}

/** A top-level widget. `known` is the key of the surface that it had when it last had the focus. */
interface Claim {
  readonly extents: Rect;
  readonly states: Widget['states'];
  readonly known?: string;
}

const marginsOf = ({ extents }: Claim, { area, scale }: Surface) => ({
  across: area.width / scale - extents.width,
  down: area.height / scale - extents.height,
});

/** Lower is likelier. The active window is the highest that fits, which tells windows of one size apart. */
function rank(claim: Claim, surface: Surface, level: number): number[] | undefined {
  const { across, down } = marginsOf(claim, surface);
  // No decoration is wider than it is tall.
  if (across < 0 || down < across || down > MAX_MARGIN) return undefined;
  if (claim.states.includes('active') && surface.isShown) return [0, -level];
  return claim.known === surface.key ? [1, 0] : [2, across + down];
}

/** `surfaces` go from bottom to top. */
export function pair<T extends Claim>(claims: readonly T[], surfaces: readonly Surface[]): Map<T, Surface> {
  const candidates = claims.flatMap((claim) =>
    surfaces.flatMap((surface, level) => {
      const [kind, order = 0] = rank(claim, surface, level) ?? [];
      return kind === undefined ? [] : [{ claim, surface, kind, order }];
    }),
  );
  const pairs = new Map<T, Surface>();
  const taken = new Set<Surface>();
  for (const { claim, surface } of candidates.sort((a, b) => a.kind - b.kind || a.order - b.order)) {
    if (pairs.has(claim) || taken.has(surface)) continue;
    pairs.set(claim, surface);
    taken.add(surface);
  }
  return pairs;
}

/** The window without its shadow or frame, in desktop pixels. */
export function clientArea(claim: Claim, surface: Surface): Rect {
  const { extents } = claim;
  const { across, down } = marginsOf(claim, surface);
  const onDesktop = (left: number, top: number, width: number, height: number): Rect => ({
    x: surface.area.x + Math.round(left * surface.scale),
    y: surface.area.y + Math.round(top * surface.scale),
    width: width * surface.scale,
    height: height * surface.scale,
  });
  // GTK 3 counts its shadow as part of the window, which so starts before its content.
  if (across === 0 && down === 0) {
    return onDesktop(-extents.x, -extents.y, extents.width + 2 * extents.x, extents.height + 2 * extents.x);
  }
  const top = down - across >= MIN_TITLE_BAR ? down - across / 2 : down * SHADOW_ABOVE;
  return onDesktop(across / 2, top, extents.width, extents.height);
}
