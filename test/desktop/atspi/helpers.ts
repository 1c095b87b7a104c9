import { join } from 'node:path';
import { vi } from 'vitest';

export const signal = new AbortController().signal;
export const LIMITS = { maxDepth: 30, maxNodes: 1000, deadlineMs: 20_000 };

export const flatten = (widget) => (widget ? [widget, ...widget.children.flatMap(flatten)] : []);

export const trapsApp = (toolkit) => ['/usr/bin/python3', '-B', join(import.meta.dirname, 'traps.py'), toolkit];

/** Waits until the process shows a widget named `ready`. */
export function appOf(accessibility, child, ready) {
  return vi.waitFor(
    async () => {
      const { address } = (await accessibility.applications(signal)).find(({ pid }) => pid === child.pid);
      const tree = (limits = {}) => accessibility.tree(address, { ...LIMITS, ...limits }, signal);
      async function find(name, limits = {}) {
        const widget = flatten((await tree(limits)).root).find((known) => known.name === name);
        if (!widget) throw new Error(`No widget is named "${name}".`);
        return widget;
      }
      if (!(await find(ready)).extents) throw new Error(`"${ready}" has no place yet.`);
      return { child, address, tree, find };
    },
    { timeout: 60_000, interval: 100 },
  );
}
