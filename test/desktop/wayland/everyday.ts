import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TOOLKITS } from '../../rigs/apps/index.ts';

const TEXT = 'Grüße 漢字 🙂';
export const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

// A whole desktop that draws in software is slow on a busy machine.
vi.setConfig({ testTimeout: 240_000 });

/** Shows a form until the test ends. `field(name)` polls a part of its own state. */
export async function openForm({ rig, model }, toolkit, env = {}) {
  const form = rig.formApp(toolkit);
  const app = rig.spawn(form.argv, env);
  const windows = async () => /^Windows:(.*)^Accessible/ms.exec(await model.act('status'))?.[1] ?? '';
  const count = async () => (await windows()).split(form.title).length - 1;
  const before = await count();
  onTestFinished(async () => {
    app.kill('SIGKILL');
    await expect.poll(count, { interval: 100 }).toBe(before);
  });
  await expect.poll(form.state).toBeDefined();
  await expect.poll(count, { interval: 100 }).toBe(before + 1);
  const field = (name) => expect.poll(() => form.state()[name], { timeout: 10_000 });
  return { ...form, app, field, ref: (query) => find(model, query, `form-${toolkit}`) };
}

async function find(model, query, app_name) {
  const ref = /ref_\d+/.exec(await model.act('find', { query, app_name }))?.[0];
  if (!ref) throw new Error(`Nothing fits "${query}".`);
  return ref;
}

export async function screenshotOf(model, args = {}) {
  const { content } = await model.client.callTool({ name: 'desktop_observe', arguments: args });
  const image = content.find(({ type }) => type === 'image');
  if (!image) throw new Error(content[0].text);
  return PNG.sync.read(Buffer.from(image.data, 'base64'));
}

const picturesOf = (rig) => readdirSync(rig.env.HOME, { recursive: true }).filter((name) => name.endsWith('.png'));

/** What must work alike on GNOME and KDE. `desktop` gets its `rig` and `model` before the tests run. */
export function everydayTests(desktop) {
  const act = (name, args) => desktop.model.act(name, args);

  test('launches the calculator and gets 391 for 17 × 23', async () => {
    const { rig, model } = desktop;
    const pid = Number(/process (\d+)/.exec(await act('launch', { app: 'org.gnome.Calculator' }))[1]);
    const shown = async () => (await rig.widgets(pid)).map(({ text }) => text);
    const button = (name) => find(model, `${name} button`, 'calculator');
    await expect.poll(() => button('7')).toBeDefined();
    for (const key of '17×23=') await act('click', { ref: await button(key) });
    await expect.poll(shown).toContain('391');

    await act('key', { key: 'Escape', window: 'Calculator' });
    await act('type', { text: '12×12', submit: true });
    await expect.poll(shown).toContain('144');
    await act('key', { key: 'Escape' });
    await act('click', { ref: await button('7'), click_type: 'double' });
    await expect.poll(shown).toContain('77');
    await act('window', { action: 'close', window: 'Calculator' });
    await expect.poll(shown).toEqual([]);
  });

  test.each(TOOLKITS)('types Unicode text into %s, by ref and at the focus', async (toolkit) => {
    const form = await openForm(desktop, toolkit);
    await act('type', { ref: await form.ref('notes'), text: `${TEXT}\n` });
    await act('type', { text: `Spaß À <b>\n${TEXT}` });
    await act('type', { ref: await form.ref('name field'), text: 'Zo' });
    await act('key', { key: 'ë' });
    await act('type', { text: `!\t${TEXT}` });
    await act('click', { ref: await form.ref('save button'), click_type: 'double' });
    await form.field('saved').toEqual({ name: 'Zoë!', notes: `${TEXT}\nSpaß À <b>\n${TEXT}`, subscribed: false });
    await form.field('password').toBe(TEXT);
  });

  test.each(TOOLKITS)('drags and scrolls in %s', async (toolkit) => {
    const form = await openForm(desktop, toolkit);
    // Twice: on KDE, GTK 4.8 ignores the first turn of the wheel that it ever gets.
    for (const direction of ['up', 'down']) await act('scroll', { ref: await form.ref('Rows'), direction });
    await form.field('scroll').toBeGreaterThan(0);
    await act('drag', { from_ref: await form.ref('Canvas'), to_ref: await form.ref('Rows') });
    await expect.poll(() => form.state().drag?.[1]).toBeGreaterThan(40);
  });

  test('focuses each of three windows, and types into that one alone', async () => {
    const forms = [];
    for (const toolkit of TOOLKITS) forms.push(await openForm(desktop, toolkit));
    for (const form of forms) await act('type', { ref: await form.ref('name field'), text: '>' });
    for (const form of [forms[1], forms[0], forms[2]]) {
      await act('window', { action: 'focus', window: form.title });
      await act('type', { text: form.title });
    }
    for (const form of forms) await form.field('name').toBe(`>${form.title}`);
  });

  test('pastes from the clipboard, and reads what an application copied', async () => {
    const form = await openForm(desktop, 'gtk3');
    await act('clipboard', { action: 'set', text: TEXT });
    await act('key', { key: 'Ctrl+v', window: form.title });
    await form.field('name').toBe(TEXT);
    await act('type', { text: '!' });
    for (const key of ['Ctrl+a', 'Ctrl+c']) await act('key', { key });
    await expect.poll(() => act('clipboard', { action: 'get' })).toBe(`${TEXT}!`);
  });

  test('shows the desktop, and a window to its edges, and leaves no picture on disk', async () => {
    const { rig, model } = desktop;
    const form = await openForm(desktop, 'qt');
    await act('window', { action: 'focus', window: form.title });
    expect(await screenshotOf(model)).toMatchObject({ width: 1280, height: 800 });
    // Qt's own background, and not that of the desktop or a title bar.
    const corners = async () => {
      const { width, height, data } = await screenshotOf(model, { window: form.title });
      return [width - 1, width * (height - 1), width * height - 1].map((at) =>
        data.toString('hex', at * 4, at * 4 + 3),
      );
    };
    await expect.poll(corners).toEqual(['efefef', 'efefef', 'efefef']);
    expect(picturesOf(rig)).toEqual([]);
  });

  test('opens a GTK 3 menu, and reads the dialog that its item opens', async () => {
    const pid = Number(/process (\d+)/.exec(await act('launch', { app: 'org.xfce.mousepad' }))[1]);
    onTestFinished(async () => {
      process.kill(pid, 'SIGKILL');
      await act('wait', { window: 'Mousepad', gone: true, timeout: 40 });
    });
    await act('type', { text: TEXT });
    await act('click', { element: 'File menu', window: 'Mousepad' });
    await act('wait', { contains: 'Save As', timeout: 40 });
    await act('click', { element: 'Save As' });
    await act('wait', { name: 'Cancel', timeout: 40 });
    const file = join(desktop.rig.env.HOME, 'note.txt');
    await act('fill', { window: 'Save As', fields: { Name: file }, click: 'Save' });
    await expect.poll(() => readFileSync(file, 'utf8')).toBe(TEXT);
  });

  test('refuses a key that does not exist', async () => {
    expect(await desktop.model.refusal('key', { key: 'Retrun' })).toContain('Unknown key "Retrun"');
  });
}
