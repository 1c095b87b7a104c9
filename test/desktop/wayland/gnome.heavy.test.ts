import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { formNeeds } from '../../rigs/apps/index.ts';
import { operatorOf } from '../../rigs/apps/operator.ts';
import { gnomeNeeds, startGnome } from '../../rigs/portals.ts';
import { ASCII, everydayTests, openForm, screenshotOf } from './everyday.ts';

const needs = {
  ...gnomeNeeds,
  ...formNeeds,
  'gnome-calculator': hasProgram('gnome-calculator'),
  mousepad: hasProgram('mousepad'),
};

describeNeeding('a model at a GNOME desktop', needs, () => {
  const desktop = {};
  const newModel = async () => operatorOf(await desktop.rig.connect(['--enable', 'desktop']));

  // The user is asked once for input and once for screenshots. A later dialog would fail its test, as nobody answers.
  beforeAll(async () => {
    const rig = await startGnome();
    desktop.rig = rig;
    desktop.model = await newModel();
    // Escape also closes the overview, in which GNOME starts.
    const allowInput = rig.remoteDialog.allowInteraction().then(() => rig.remoteDialog.press('Share'));
    await Promise.all([desktop.model.act('key', { key: 'Escape' }), allowInput]);
    await Promise.all([screenshotOf(desktop.model), rig.pressInShell('Allow')]);
  });
  afterAll(() => desktop.rig?.stop());

  everydayTests(desktop);

  test('tells apart two windows of one size and title', async () => {
    const { model } = desktop;
    const forms = [await openForm(desktop, 'gtk3'), await openForm(desktop, 'gtk3')];
    const status = await model.act('status');
    const ids = [...status.matchAll(/(\d+)\W+"Form gtk3"/g)].map(([, id]) => id).sort((a, b) => a - b);
    for (const [index, window] of ids.entries()) {
      await model.act('window', { action: 'focus', window });
      await model.act('observe', { window });
      await model.act('click', { window, coordinate: [100, 185] });
      await model.act('type', { text: `window ${index}` });
    }
    for (const [index, form] of forms.entries()) await form.field('notes').toBe(`window ${index}`);
  });

  test('still lists the window of an application that has stopped answering', async () => {
    const form = await openForm(desktop, 'gtk3');
    form.app.kill('SIGSTOP');
    expect(await desktop.model.act('status')).toMatch(/window \d+ "Form gtk3"/);
  });

  test('says what GNOME cannot do', async () => {
    const { model } = desktop;
    const form = await openForm(desktop, 'gtk3');
    const status = await model.act('status');
    for (const part of ['Meta-0', 'move or resize', 'only windows that have accessibility', 'no coloured border']) {
      expect(status).toContain(part);
    }
    const refusal = await model.refusal('window', { action: 'resize', window: form.title, width: 600, height: 640 });
    expect(refusal).toContain('GNOME lets no other program move or resize a window');
  });

  test('types what the keyboard layout lacks, or refuses it', async () => {
    const { rig, model } = desktop;
    const useLayout = (name) =>
      rig.run(['gsettings', 'set', 'org.gnome.desktop.input-sources', 'sources', `[('xkb', '${name}')]`]);
    onTestFinished(async () => void (await useLayout('us')));
    await useLayout('de');
    const form = await openForm(desktop, 'gtk3');
    await model.act('click', { ref: await form.ref('notes') });
    await model.act('type', { text: ASCII });
    await form.field('notes').toBe(ASCII);

    await useLayout('ru');
    await model.act('type', { text: 'ls -l' });
    await form.field('notes').toBe(`${ASCII}ls -l`);
    expect(await model.refusal('key', { key: 'Ctrl+a' })).toContain('keyboard layout "ru", so nothing was sent');
  });

  test('leaves the consent dialog to the user, and takes no for an answer', async () => {
    const { rig, model } = desktop;
    const form = await openForm(desktop, 'gtk3');
    const asker = await newModel();
    const cancelled = asker.refusal('key', { key: 'x' });
    await rig.remoteDialog.shown();
    expect(await model.refusal('click', { element: 'Share button' })).toMatch(/nothing was sent|input has stopped/);
    await rig.remoteDialog.press('Cancel');
    expect(await cancelled).toContain('remote control of the pointer and keys was cancelled');

    const [viewOnly] = await Promise.all([asker.refusal('key', { key: 'x' }), rig.remoteDialog.press('Share')]);
    expect(viewOnly).toContain('shared the screen but not the keyboard');
    expect(form.state().keys).not.toContain('x');
  });
});
