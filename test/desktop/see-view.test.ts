import { beforeAll, expect, test } from 'vitest';
import { openAccessibility } from '../../src/desktop/atspi/index.ts';
import { createView } from '../../src/desktop/view/index.ts';
import { applicationNode, childNode, topNode } from '../../src/desktop/view/nodes.ts';
import { isSame, Refs } from '../../src/desktop/view/refs.ts';
import { pairWindows, windowsCalled } from '../../src/desktop/view/windows.ts';
import { x11Screen } from '../../src/desktop/x11/index.ts';
import { UserError } from '../../src/support/errors.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const { signal } = new AbortController();
const SOON = { timeout: 20_000 };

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

describeNeeding('a view of real applications', { ...x11Needs, ...formNeeds }, () => {
  let rig;
  let connection;
  let view;
  const forms = {};
  const xdotool = (...args) => rig.run(['xdotool', ...args.map(String)]);
  const clickIn = ({ x, y, width, height }) => xdotool('mousemove', x + (width >> 1), y + (height >> 1), 'click', 1);

  beforeAll(async () => {
    rig = await startX11();
    connection = { env: rig.env, screen: x11Screen(rig.env), accessibility: openAccessibility(rig.env) };
    view = createView(async () => connection);
    for (const toolkit of TOOLKITS) {
      const form = formApp(toolkit);
      rig.spawn(form.argv);
      await view.wait({ window: form.title }, { name: 'Save' }, 40, signal);
      await view.waitWindow({ window: form.title }, false, 20, signal);
      forms[toolkit] = { ...form, scope: { windowId: (await view.window(form.title, signal)).id } };
    }
    return async () => {
      await Promise.all([connection.screen.close(), connection.accessibility.close()]);
      await rig.stop();
    };
  }, 120_000);

  test.each(TOOLKITS)("in %s a menu item's area is right or absent", async (toolkit) => {
    const { scope, state } = forms[toolkit];
    await connection.screen.focusWindow(scope.windowId, signal);
    await clickIn((await view.meant(scope, 'file menu', signal)).area);
    const { ref } = await view.wait(scope, { name: 'Export' }, 20, signal);
    const { area } = await view.resolve(ref, signal);
    if (toolkit === 'gtk4') {
      expect(area).toBeUndefined();
      await xdotool('key', 'Escape');
    } else {
      await clickIn(area);
      await expect.poll(() => state().menu, SOON).toBe('Export');
    }
    await view.waitGone({ ref }, {}, 20, signal);
  });

  test('a row that is scrolled away has no area', async () => {
    const row = (name) => view.only(forms.gtk4.scope, { name }, signal);
    expect((await row('Row 0')).area).toBeDefined();
    expect((await row('Row 29')).area).toBeUndefined();
  });

  test('one element is asked for by either name of its role; twins and near misses are refused', async () => {
    const { scope } = forms.gtk3;
    const { ref } = await view.only(scope, { name: ' save', role: 'push button' }, signal);
    expect((await view.only(scope, { name: 'Save', role: 'button' }, signal)).ref).toBe(ref);
    await expect(view.only(scope, { name: 'Twin' }, signal)).rejects.toThrow('2 elements fit');
    await expect(view.meant(scope, 'twin button', signal)).rejects.toThrow('2 elements fit');
    await expect(view.meant(scope, 'save as button', signal)).rejects.toThrow(/No element fits.*\n.*"Save"/);
  });

  test('an action that succeeded stays a success when its changes cannot be read', async () => {
    const cancel = new AbortController();
    const { windowId } = forms.gtk3.scope;
    expect(await view.changesFrom(windowId, async () => cancel.abort(), cancel.signal)).toContain('could not be read');
    await expect(view.changesFrom(windowId, () => Promise.reject(new Error('Refused')), signal)).rejects.toThrow(
      'Refused',
    );
  });

  test('where the compositor lists no windows (simulated), elements are still read, with no area', async () => {
    const screen = { ...connection.screen, windows: () => Promise.reject(new UserError('No window list.')) };
    const blind = createView(async () => ({ ...connection, screen }));
    const { ref } = await blind.wait({ window: 'Form qt' }, { name: 'Save' }, 5, signal);
    expect(await blind.resolve(ref, signal)).toMatchObject({ widget: { name: 'Save' }, area: undefined });
    expect(await blind.waitWindow({ window: 'Form gtk4' }, false, 5, signal)).toContain('[frame] "Form gtk4"');
    expect(await blind.status(signal)).toContain('Windows: unavailable. No window list.');
    await expect(blind.checkCoordinates({ x: 5, y: 5 }, undefined, signal)).rejects.toThrow('desktop_observe');
    await blind.observe({}, { screenshot: true, maxElements: 10, diff: true }, signal);
    await blind.checkCoordinates({ x: 5, y: 5 }, undefined, signal);
  });
});
