import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { x11Screen } from '../../../src/desktop/x11/index.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { startX11 } from '../../rigs/x11.ts';
import { colorAt, decodePng, needs, openForm, signal, turn } from './desktop.ts';

describeNeeding('an X11 screen', needs, () => {
  let rig;
  let screen;
  let form;

  beforeAll(async () => {
    rig = await startX11();
    screen = x11Screen(rig.env);
    form = await openForm(rig, screen, 'gtk3');
  });
  afterAll(async () => {
    await screen?.close();
    await rig?.stop();
  });

  async function middleOf(name) {
    const [x, y, width, height] = (await (await rig.window(form.title)).widgets()).find(
      (widget) => widget.name === name,
    ).box;
    return { x: x + (width >> 1), y: y + (height >> 1) };
  }

  test('has monitors, windows and no limitations', async () => {
    expect(await screen.limitations(signal)).toEqual([]);
    expect(await screen.monitors(signal)).toEqual([{ name: 'screen', x: 0, y: 0, width: 1280, height: 800 }]);
    expect(await screen.windows(signal)).toMatchObject([
      { title: 'Form gtk3', app: expect.stringMatching(/form/i), focused: true, minimized: false },
    ]);
  });

  test('moves and resizes by client area', async () => {
    await screen.configureWindow(form.id, { x: 100, y: 80, width: 500, height: 600 }, signal);
    await screen.configureWindow(form.id, { x: 120 }, signal);
    expect((await form.window()).area).toEqual({ x: 120, y: 80, width: 500, height: 600 });
    expect(await rig.run(['xwininfo', '-id', form.id])).toMatch(/X: +120\n.*Y: +80\n[\s\S]*Width: 500\n +Height: 600/);
    await expect(screen.configureWindow(form.id, { width: 0 }, signal)).rejects.toThrow('width must be from 1');
    await expect(screen.focusWindow('0x1', signal)).rejects.toThrow('There is no window "0x1"');
  });

  test('focuses a minimized window', async () => {
    await rig.run(['xdotool', 'windowminimize', form.id]);
    await expect.poll(form.window).toMatchObject({ minimized: true, focused: false });
    await screen.focusWindow(form.id, signal);
    expect(await form.window()).toMatchObject({ minimized: false, focused: true });
    await expect.poll(async () => (await form.window()).area).toMatchObject({ x: 120, y: 80 });
  });

  test('clicks, drags and scrolls', async () => {
    const once = { button: 'left', count: 1, modifiers: [] };
    await screen.click(await middleOf('Subscribe'), once, turn);
    const from = await middleOf('Canvas');
    await screen.drag([from, { x: from.x + 60, y: from.y + 10 }], 0.1, turn);
    await screen.scroll(await middleOf('Rows'), 'down', 3, turn);
    await expect.poll(form.state).toMatchObject({ subscribed: true, drag: [60, 10] });
    await expect.poll(() => form.state().scroll).toBeGreaterThan(0);
    await expect(screen.click({ x: 1280, y: 0 }, once, turn)).rejects.toThrow('outside the desktop');
  });

  test('a border follows its window, lets the pointer through, and goes', async () => {
    await screen.outline(form.id, '#ff8000', signal);
    await screen.configureWindow(form.id, { x: 200, y: 100 }, signal);
    await expect.poll(() => colorAt(screen, 201, 300)).toBe('ff8000');
    expect(await colorAt(screen, 210, 300)).not.toBe('ff8000');
    const under = async (x) => {
      await screen.movePointer({ x, y: 300 }, turn);
      return rig.run(['xdotool', 'getmouselocation']);
    };
    expect(await under(201)).toBe((await under(210)).replace('x:210', 'x:201'));
    await screen.outline(form.id, undefined, signal);
    await expect.poll(() => colorAt(screen, 201, 300)).not.toBe('ff8000');
    await expect(screen.outline(form.id, 'blurple', signal)).rejects.toThrow('Unknown colour "blurple"');
  });

  test('captures, crops and scales down', async () => {
    await screen.outline(form.id, 'blue', signal);
    const { area } = await form.window();
    const half = await screen.capture(area, area.height / 2, signal);
    expect(half).toMatchObject({ area, scale: 0.5 });
    expect(
      decodePng(half.png, [
        [0, 150],
        [249, 150],
      ]),
    ).toEqual({ width: 250, height: 300, colors: ['0000ff', '0000ff'] });
    expect(decodePng((await screen.capture(undefined, 2000, signal)).png)).toMatchObject({ width: 1280, height: 800 });
    const corner = await screen.capture({ x: -10, y: 790, width: 30, height: 30 }, 100, signal);
    expect(corner.area).toEqual({ x: 0, y: 790, width: 20, height: 10 });
    await expect(screen.capture({ ...area, x: 5000 }, 100, signal)).rejects.toThrow('outside the desktop');
  });

  async function copyWithXclip(text, ...options) {
    const env = { ...rig.env, PATH: process.env.PATH };
    const xclip = spawn('xclip', ['-quiet', '-selection', 'clipboard', ...options], { env });
    onTestFinished(() => xclip.kill());
    xclip.stdin.end(text);
    await once(xclip.stderr, 'data');
  }

  test.each([
    ['short', 'Grüße 漢字 🙂\n'],
    ['empty', ''],
    ['long', '漢字 '.repeat(140_000)],
  ])('xclip reads %s text from the clipboard', async (_, text) => {
    await screen.writeClipboard(text, signal);
    expect((await rig.run(['xclip', '-o', '-selection', 'clipboard'])) === text).toBe(true);
    expect((await screen.readClipboard(signal)) === text).toBe(true);
  });

  test.each([
    ['short', 'Spaß À 🙂'],
    ['incremental', 'x'.repeat(1024 * 1024)],
  ])('reads %s text from xclip', async (_, text) => {
    await copyWithXclip(text);
    await expect.poll(async () => (await screen.readClipboard(signal)) === text).toBe(true);
  });

  test('refuses clipboard text past the limit, and leaves its owner working', async () => {
    const text = 'x'.repeat(3 * 1024 * 1024);
    await expect(screen.writeClipboard(text, signal)).rejects.toThrow('limited to 1 MiB');
    await copyWithXclip(text);
    const read = () =>
      screen.readClipboard(signal).then(
        () => 'read',
        (error) => error.message,
      );
    await expect.poll(read).toContain('limited to 1 MiB');
    expect(await read()).toContain('limited to 1 MiB');
  });

  test('an application pastes from the clipboard', async () => {
    await screen.writeClipboard('Grüße 🙂', signal);
    await screen.click(await middleOf('Name'), { button: 'left', count: 1, modifiers: [] }, turn);
    await screen.pressKey('v', ['ctrl'], turn);
    await expect.poll(() => form.state().name).toBe('Grüße 🙂');
  });

  test('closes a window, and its border goes too', async () => {
    await screen.outline(form.id, 'blue', signal);
    await screen.closeWindow(form.id, signal);
    expect(await form.exited).toEqual([0, null]);
    await expect.poll(() => colorAt(screen, 201, 300)).not.toBe('0000ff');
  });
});
