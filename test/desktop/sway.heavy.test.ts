import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { startSway, swayNeeds } from '../rigs/sway.ts';

const TEXT = 'Grüße 漢字 🙂';
const needs = { ...swayNeeds, ...formNeeds, 'gnome-calculator': hasProgram('gnome-calculator') };

describeNeeding('a model at a sway desktop', needs, () => {
  let sway;
  let client;
  beforeAll(async () => {
    sway = await startSway();
    await sway.plugDevices();
    client = await sway.connect(['--enable', 'desktop']);
  });
  afterAll(() => sway?.stop());

  async function contentOf(name, args = {}, caller = client) {
    const { content, isError } = await caller.callTool({ name, arguments: args });
    if (isError) throw new Error(`${name}: ${content[0].text}`);
    return content;
  }
  const call = async (name, args, caller) => (await contentOf(name, args, caller))[0].text;

  async function find(query, app_name) {
    const ref = /ref_\d+/.exec(await call('desktop_find', { query, app_name }))?.[0];
    if (!ref) throw new Error(`Nothing fits "${query}".`);
    return ref;
  }

  const hasWindow = async (pid) =>
    (await sway.run(['swaymsg', '--raw', '--type', 'get_tree'])).includes(`"pid": ${pid},`);

  async function open(toolkit, env) {
    const form = sway.formApp(toolkit);
    const app = sway.spawn(form.argv, env);
    onTestFinished(async () => {
      app.kill('SIGKILL');
      await expect.poll(() => hasWindow(app.pid)).toBe(false);
    });
    await expect.poll(() => hasWindow(app.pid)).toBe(true);
    await expect.poll(() => find('save button')).toBeDefined();
    return form;
  }

  test('launches the calculator and gets 391 for 17 × 23', async () => {
    const pid = Number(/process (\d+)/.exec(await call('desktop_launch', { app: 'org.gnome.Calculator' }))[1]);
    const shown = async () => (await sway.widgets(pid)).map(({ text }) => text);
    await expect.poll(() => find('7 button', 'calculator')).toBeDefined();
    for (const key of '17×23=') await call('desktop_click', { ref: await find(`${key} button`, 'calculator') });
    await expect.poll(shown).toContain('391');
    expect(await call('desktop_snapshot', { app_name: 'calculator' })).toContain('391');

    await call('desktop_key', { key: 'Escape' });
    await call('desktop_type', { text: '12×12', submit: true });
    await expect.poll(shown).toContain('144');
    await call('desktop_key', { key: 'Escape' });
    await call('desktop_click', { ref: await find('7 button', 'calculator'), click_type: 'double' });
    await expect.poll(shown).toContain('77');
    await call('desktop_window', { action: 'close', window: 'Calculator' });
    await expect.poll(() => hasWindow(pid)).toBe(false);
  });

  test.each(TOOLKITS)('fills in and saves a form in %s', async (toolkit) => {
    const form = await open(toolkit);
    await call('desktop_type', { ref: await find('name field'), text: TEXT });
    await call('desktop_type', { ref: await find('notes'), text: `${TEXT}\nSpaß À` });
    await call('desktop_click', { ref: await find('subscribe checkbox') });
    await call('desktop_click', { ref: await find('save button') });
    await expect.poll(() => form.state().saved).toEqual({ name: TEXT, notes: `${TEXT}\nSpaß À`, subscribed: true });
  });

  test.each(TOOLKITS)('drags and scrolls in %s', async (toolkit) => {
    const form = await open(toolkit);
    await call('desktop_scroll', { ref: await find('Rows'), direction: 'down' });
    await expect.poll(() => form.state().scroll).toBeGreaterThan(0);
    await call('desktop_drag', { from_ref: await find('Canvas'), to_ref: await find('Rows') });
    await expect.poll(() => form.state().drag?.[1]).toBeGreaterThan(40);
  });

  test.each(['gtk3', 'gtk4'])(
    'points at the right place when %s draws its own title bar and shadow',
    async (toolkit) => {
      const form = await open(toolkit, { GTK_CSD: '1' });
      await call('desktop_click', { ref: await find('save button'), click_type: 'double' });
      await expect.poll(() => form.state().saved).toBeDefined();
    },
  );

  test('sees a window where it was put, and the desktop', async () => {
    const form = await open('gtk3');
    await call('desktop_window', { action: 'resize', window: form.title, x: 30, y: 40, width: 600, height: 640 });
    const sizeOf = async (args) => {
      const png = Buffer.from((await contentOf('desktop_observe', args))[1].data, 'base64');
      return [png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)];
    };
    await expect.poll(() => sizeOf({ window: form.title })).toEqual(['PNG', 600, 640]);
    expect(await sizeOf({})).toEqual(['PNG', 1280, 800]);
  });

  test('pastes from the clipboard, and reads what an application copied', async () => {
    const form = await open('gtk3');
    await call('desktop_clipboard', { action: 'set', text: TEXT });
    await call('desktop_key', { key: 'Ctrl+v', window: form.title });
    await expect.poll(() => form.state().name).toBe(TEXT);
    await call('desktop_type', { text: '!' });
    for (const key of ['Ctrl+a', 'Ctrl+c']) await call('desktop_key', { key });
    await expect.poll(() => call('desktop_clipboard', { action: 'get' })).toBe(`${TEXT}!`);
  });

  test('says what is there and what cannot be done', async () => {
    const form = await open('gtk3');
    const status = await call('desktop_status');
    for (const part of ['HEADLESS-1', form.title, 'cannot hold modifier keys', 'no coloured border']) {
      expect(status).toContain(part);
    }
    expect(await call('desktop_target_window', { window: form.title })).toContain(form.title);
  });

  test('works by ref on a compositor that it cannot ask about windows', async () => {
    const form = await open('gtk3');
    const other = await sway.connect(['--enable', 'desktop'], { SWAYSOCK: '' });
    expect(await call('desktop_status', {}, other)).toContain('only sway is supported');
    await call('desktop_type', { element: 'name field', text: TEXT }, other);
    await call('desktop_click', { element: 'save button' }, other);
    await expect.poll(() => form.state().saved?.name).toBe(TEXT);
    await expect(call('desktop_click', { element: 'name field' }, other)).rejects.toThrow('has no known place');
    expect((await contentOf('desktop_observe', {}, other))[1].type).toBe('image');
  });
});
