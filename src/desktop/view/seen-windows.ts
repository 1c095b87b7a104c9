import { UserError } from '../../support/errors.ts';
import type { NativeWindow, Point, Rect } from '../screen.ts';
import { describeArea, nameWindow } from './format.ts';
import { contains, overlap, sameArea } from './geometry.ts';
import { noSuchWindow } from './windows.ts';

const MAX_REGIONS = 16;
const LOOK = 'Call desktop_observe, and take the coordinates from its screenshot.';

/** Where windows were when a caller last looked. Its coordinates hold only while they stay there. */
export class SeenWindows {
  readonly #windows = new Map<string, NativeWindow>();
  #regions: Rect[] = [];

  record(region: Rect, seen: readonly NativeWindow[], all: readonly NativeWindow[]): void {
    for (const [id, before] of this.#windows) {
      const now = all.find((window) => window.id === id);
      if (!now || (!sameArea(now.area, before.area) && overlap(before.area, region))) this.#windows.delete(id);
    }
    for (const window of seen) this.#windows.set(window.id, window);
    this.#regions = [...this.#regions.filter((old) => !sameArea(old, region)), region].slice(-MAX_REGIONS);
  }

  checkInWindow(at: Point, id: string, all: readonly NativeWindow[]): void {
    const window = all.find((open) => open.id === id);
    if (!window) throw noSuchWindow(id, all);
    this.#checkUnmoved(window);
    if (contains({ ...window.area, x: 0, y: 0 }, at)) return;
    const { width, height } = window.area;
    throw new UserError(`${at.x},${at.y} is outside ${nameWindow(window)}, which is ${width}x${height}. ${LOOK}`);
  }

  checkOnDesktop(at: Point, all: readonly NativeWindow[]): void {
    const isUnder = ({ area, minimized }: NativeWindow) => !minimized && contains(area, at);
    for (const before of [...this.#windows.values()].filter(isUnder)) {
      const now = all.find(({ id }) => id === before.id);
      if (!now) throw new UserError(`The ${nameWindow(before)} has closed since it was observed. ${LOOK}`);
      this.#checkUnmoved(now);
    }
    const uppermost = all.findLast(isUnder);
    if (uppermost) this.#checkUnmoved(uppermost);
    else if (!this.#regions.some((region) => contains(region, at))) {
      throw new UserError(`${at.x},${at.y} is outside what has been observed. ${LOOK}`);
    }
  }

  #checkUnmoved(window: NativeWindow): void {
    const before = this.#windows.get(window.id);
    if (!before) throw new UserError(`The ${nameWindow(window)} has not been observed where it is now. ${LOOK}`);
    if (sameArea(before.area, window.area)) return;
    const change = `from ${describeArea(before.area)} to ${describeArea(window.area)}`;
    throw new UserError(`The ${nameWindow(window)} has moved or changed size, ${change}. ${LOOK}`);
  }
}
