import { expect, test } from 'vitest';
import { applicationNode, childNode, topNode } from '../../src/desktop/view/nodes.ts';
import { isSame, Refs } from '../../src/desktop/view/refs.ts';
import { pairWindows, windowsCalled } from '../../src/desktop/view/windows.ts';

const widget = (path, role, name = '', extents = undefined) => ({
  ...{ address: { bus: ':1.1', path }, role, name, extents },
  ...{ states: [], actions: [], children: [] },
});
const frame = (path) =>
  topNode(widget(path, 'frame'), applicationNode(widget('/', 'application'), 'x11'), undefined, false);

test('refs are bounded: the oldest go stale, and no number is used twice', () => {
  const refs = new Refs();
  const button = (number) => childNode(widget(`/${number}`, 'push button'), frame('/a'));
  for (let number = 1; number <= 30_000; number++) refs.of(button(number));
  expect(() => refs.lookUp('ref_1')).toThrow('ref_1 is stale');
  expect(refs.of(button(30_000))).toBe('ref_30000');
  expect(refs.of(button(1))).toBe('ref_30001');
});

test('a widget in another window, or with another role, is not the one that got the ref', () => {
  const refs = new Refs();
  const at = (top, role) => childNode(widget('/1', role), frame(top));
  const known = refs.lookUp(refs.of(at('/a', 'push button')));
  const now = [at('/a', 'push button'), at('/b', 'push button'), at('/a', 'check box')];
  expect(now.map((node) => isSame(known, node))).toEqual([true, false, false]);
});

test("a closed window's ID is not taken for a part of another's title", () => {
  const windows = [
    { id: '8', title: 'Report 7 at 0x600007', app: 'editor' },
    { id: '9', title: '2048', app: 'game' },
  ];
  const called = (query) => windowsCalled(windows, query).map(({ id }) => id);
  expect(['7', '0x600007', '8', '2048', 'report 7'].map(called)).toEqual([[], [], ['8'], ['9'], ['8']]);
});

test('windows with one title pair by size, and not at all when nothing tells them apart', () => {
  const area = (width) => ({ x: 0, y: 0, width, height: 300 });
  function pairedIds(...widths) {
    const tops = widths.map((width, index) => widget(`/${index}`, 'frame', 'Untitled', area(width)));
    const windows = widths.map((width, id) => ({ id, title: 'Untitled', pid: 7, area: area(width), focused: false }));
    const paired = pairWindows({ pid: 7 }, tops, windows.reverse());
    return tops.map((top) => paired.get(top)?.id);
  }
  expect(pairedIds(400, 450)).toEqual([0, 1]);
  expect(pairedIds(400, 400)).toEqual([undefined, undefined]);
  expect(pairedIds(400, 400, 400)).toEqual([undefined, undefined, undefined]);
});
