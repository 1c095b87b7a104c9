import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { formNeeds } from '../../rigs/apps/index.ts';
import { operatorOf } from '../../rigs/apps/operator.ts';
import { kdeNeeds, startKde } from '../../rigs/portals.ts';
import { ASCII, everydayTests, openForm, screenshotOf } from './everyday.ts';

const needs = {
  ...kdeNeeds,
  ...formNeeds,
  'gnome-calculator': hasProgram('gnome-calculator'),
  mousepad: hasProgram('mousepad'),
};

describeNeeding('a model at a KDE desktop', needs, () => {
  const desktop = {};
  beforeAll(async () => {
    desktop.rig = await startKde();
    desktop.model = operatorOf(await desktop.rig.connect(['--enable', 'desktop']));
  });
  afterAll(() => desktop.rig?.stop());

  everydayTests(desktop);

  test('moves and resizes a window', async () => {
    const { model } = desktop;
    const form = await openForm(desktop, 'gtk3');
    await model.act('window', { action: 'resize', window: form.title, x: 30, y: 60, width: 600, height: 640 });
    expect(await screenshotOf(model, { window: form.title })).toMatchObject({ width: 600, height: 640 });
    expect(await model.act('status')).toMatch(/Form gtk3.*600x640 at 30,60/);
  });

  test('names the window that covers the one observed', async () => {
    const below = await openForm(desktop, 'gtk3');
    const above = await openForm(desktop, 'qt');
    for (const { title: window } of [below, above]) {
      await desktop.model.act('window', { action: 'move', window, x: 30, y: 60 });
    }
    expect(await desktop.model.act('observe', { window: below.title })).toContain('"Form qt" overlaps');
    expect(await desktop.model.act('observe', { window: above.title })).not.toContain('overlaps');
  });

  test('answers many questions at once, and leaves no script behind', async () => {
    const { rig, model } = desktop;
    const form = await openForm(desktop, 'qt');
    for (const status of await Promise.all(Array.from({ length: 8 }, () => model.act('status')))) {
      expect(status).toContain(form.title);
      expect(status).not.toMatch(/unavailable|KWin did not/);
    }
    const files = readdirSync(rig.env.XDG_RUNTIME_DIR, { recursive: true });
    expect(files.filter((name) => name.endsWith('.js'))).toEqual([]);
  });

  test('types nothing, and says what to do, where Qt has no field for text beyond ASCII', async () => {
    const { model } = desktop;
    const form = await openForm(desktop, 'qt');
    await model.act('type', { ref: await form.ref('name field'), text: 'a' });
    await model.act('key', { key: 'Shift+Tab' });
    expect(await model.refusal('type', { text: 'b漢' })).toMatch(/Nothing was typed.*desktop_clipboard/);
    expect(form.state().keys).not.toContain('b');
  });

  test('types the same text in a second layout, whose keys differ from those of the first', async () => {
    const { rig, model } = desktop;
    const layouts = ['--session', '--print-reply', '--dest=org.kde.keyboard', '/Layouts'];
    const useLayout = (index) =>
      rig.run(['dbus-send', ...layouts, 'org.kde.KeyboardLayouts.setLayout', `uint32:${index}`]);
    onTestFinished(async () => void (await useLayout(0)));
    const form = await openForm(desktop, 'qt');
    await model.act('click', { ref: await form.ref('notes') });
    await useLayout(1);
    await model.act('type', { text: ASCII });
    await form.field('notes').toBe(ASCII);
    expect(await model.refusal('key', { key: 'Ctrl+z' })).toContain('keyboard layout "de", so nothing was sent');
  });
});
