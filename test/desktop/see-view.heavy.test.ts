import { beforeAll, expect, test } from 'vitest';
import { openAccessibility } from '../../src/desktop/atspi/index.ts';
import { createView } from '../../src/desktop/view/index.ts';
import { x11Screen } from '../../src/desktop/x11/index.ts';
import { UserError } from '../../src/support/errors.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const { signal } = new AbortController();
const SOON = { timeout: 20_000 };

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
