import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { waylandFindings, waylandScreen } from '../../../src/desktop/wayland/index.ts';
import { cleanEnvironment } from '../../../src/process/environment.ts';
import { LocalRunner } from '../../../src/process/local-runner.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { formNeeds, TOOLKITS } from '../../rigs/apps/index.ts';
import { startSway, swayNeeds } from '../../rigs/sway.ts';

const TEXT = 'Grüße 漢字 🙂';
const signal = new AbortController().signal;
const turn = { signal, check() {} };
const once = { button: 'left', count: 1, modifiers: [] };
const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];

describeNeeding('the Wayland screen on sway', { ...swayNeeds, ...formNeeds }, () => {
  const runner = new LocalRunner({ maxConcurrentCommands: 8, maxQueuedCommands: 100 });
  let sway;
  let env;
  let screen;

  beforeAll(async () => {
    sway = await startSway();
    env = { ...cleanEnvironment(), ...sway.env };
    screen = waylandScreen(env, runner);
  });
  afterAll(() => Promise.all([runner.close(), sway?.stop()]));

  async function open(toolkit) {
    const form = sway.formApp(toolkit);
    const child = sway.spawn(form.argv);
    const window = async () => (await screen.windows(signal)).find(({ pid }) => pid === child.pid);
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await expect.poll(window).toBeUndefined();
    });
    await expect.poll(async () => form.state() && (await window())).toMatchObject({ title: form.title, focused: true });
    return { ...form, child, window, id: (await window()).id };
  }

  describe('with no mouse or keyboard', () => {
    test('types from the first character', async () => {
      const form = await open('gtk3');
      await screen.typeText(TEXT, turn);
      await expect.poll(() => form.state().name).toBe(TEXT);
    });

    test('says that windows would ignore a click', async () => {
      await expect(screen.click({ x: 1, y: 1 }, once, turn)).rejects.toThrow('sway has no pointing device');
      expect((await screen.limitations(signal)).join()).toContain('sway has no pointing device');
    });
  });

  describe('with a mouse and a keyboard', () => {
    beforeAll(() => sway.plugDevices());

    test.each(TOOLKITS)('types and presses keys in %s', async (toolkit) => {
      const form = await open(toolkit);
      const long = `-k $(x) ${TEXT} `.repeat(5);
      await screen.typeText(long, turn);
      await expect.poll(() => form.state().name).toBe(long);
      await screen.pressKey('a', ['ctrl'], turn);
      for (const key of ['X', 'é', '-', 'BackSpace']) await screen.pressKey(key, [], turn);
      await screen.pressKey('b', ['shift'], turn);
      await expect.poll(() => form.state().name).toBe('XéB');
      await screen.typeText('\tsecret\tone\r\ntwo', turn);
      await expect.poll(form.state).toMatchObject({ password: 'secret', notes: 'one\ntwo' });
    });

    test('stops typing when its turn ends, and refuses what is no key or text', async () => {
      const form = await open('gtk3');
      let checks = 0;
      const check = () => {
        if (++checks > 1) throw new Error('A dialog opened.');
      };
      await expect(screen.typeText('a'.repeat(100), { signal, check })).rejects.toThrow('A dialog opened.');
      await expect(screen.pressKey('a', [], { signal, check })).rejects.toThrow('A dialog opened.');
      await expect(screen.pressKey('Nonesuch', [], turn)).rejects.toThrow("Unknown key 'Nonesuch'");
      await expect(screen.typeText('b\x1b', turn)).rejects.toThrow('control character');
      await screen.typeText('.', turn);
      await expect.poll(() => form.state().name).toBe(`${'a'.repeat(32)}.`);
    });

    test('clicks and scrolls', async () => {
      const form = await open('gtk3');
      await screen.typeText('word', turn);
      const { x, y, height } = (await form.window()).area;
      await screen.click({ x: x + 20, y: y + 42 }, { ...once, count: 2 }, turn);
      await screen.typeText('new', turn);
      await expect.poll(() => form.state().name).toBe('new');
      await screen.scroll({ x: x + 100, y: y + height - 30 }, 'down', 3, turn);
      await expect.poll(() => form.state().scroll).toBeGreaterThan(0);
      await expect(screen.movePointer({ x: 5000, y: 0 }, turn)).rejects.toThrow('(5000, 0) is on no monitor');
    });

    test('drags, and lets go when it is cancelled', async () => {
      const form = await open('gtk3');
      const { x, y, height } = (await form.window()).area;
      const from = { x: x + 100, y: y + height - 130 };
      await screen.drag([from, { x: from.x + 60, y: from.y + 10 }], 0.1, turn);
      await expect.poll(() => form.state().drag).toEqual([60, 10]);
      const cancel = new AbortController();
      const cancelling = { signal: cancel.signal, check: () => setTimeout(() => cancel.abort(), 100) };
      await expect(screen.drag([from, from], 30, cancelling)).rejects.toThrow('aborted');
      await expect.poll(() => form.state().drag).toEqual([0, 0]);
    });

    test('releases a button that a drag left down, and not one that the user holds', async () => {
      const form = await open('gtk3');
      const { x, y, height } = (await form.window()).area;
      await screen.movePointer({ x: x + 100, y: y + height - 130 }, turn);
      await sway.run(['swaymsg', 'seat - cursor press button1']);
      await screen.recover(signal);
      await screen.typeText('held', turn);
      await expect.poll(() => form.state().name).toBe('held');
      expect(form.state().drag).toBeUndefined();
      await sway.run(['touch', `${env.XDG_RUNTIME_DIR}/sysgate-drag-${env.WAYLAND_DISPLAY}`]);
      await screen.recover(signal);
      await expect.poll(() => form.state().drag).toEqual([0, 0]);
    });

    test('focuses, moves, resizes and closes windows', async () => {
      const first = await open('gtk3');
      const second = await open('qt');
      await screen.focusWindow(first.id, signal);
      await screen.typeText('here', turn);
      await expect.poll(() => [first.state().name, second.state().name]).toEqual(['here', '']);
      await sway.run(['swaymsg', `[con_id=${first.id}] floating disable`]);
      await expect.poll(async () => (await first.window()).area.width).toBeGreaterThan(1200);
      const area = { x: 40, y: 60, width: 701, height: 650 };
      for (const form of [first, second]) {
        await screen.configureWindow(form.id, area, signal);
        await expect.poll(async () => (await form.window()).area).toEqual(area);
      }
      await screen.configureWindow(first.id, { x: 10 }, signal);
      expect((await first.window()).area).toEqual({ ...area, x: 10 });
      await screen.configureWindow(first.id, { width: 1, height: 1 }, signal);
      expect((await first.window()).area).toMatchObject({ x: 10, y: 60 });
      await expect(screen.closeWindow(`${first.id}] kill`, signal)).rejects.toThrow('There is no window');
      await screen.closeWindow(first.id, signal);
      await expect.poll(() => first.child.exitCode).toBe(0);
    });

    test('captures the desktop or a part, scaled and cut to the screen', async () => {
      const whole = { x: 0, y: 0, width: 1280, height: 800 };
      expect(await screen.monitors(signal)).toEqual([{ name: 'HEADLESS-1', ...whole }]);
      const empty = await screen.capture(undefined, 640, signal);
      expect([sizeOf(empty.png), empty.area, empty.scale]).toEqual([[640, 400], whole, 0.5]);
      await open('gtk3');
      await expect.poll(async () => (await screen.capture(undefined, 640, signal)).png.equals(empty.png)).toBe(false);
      const corner = await screen.capture({ x: 1200, y: -10, width: 200, height: 60 }, 640, signal);
      expect([sizeOf(corner.png), corner.area]).toEqual([[80, 50], { x: 1200, y: 0, width: 80, height: 50 }]);
      await expect(screen.capture({ ...whole, x: 2000 }, 640, signal)).rejects.toThrow('off the screen');
    });

    test('keeps the clipboard after the writer has closed', async () => {
      expect(await screen.readClipboard(signal)).toBe('');
      const brief = new LocalRunner({ maxConcurrentCommands: 1, maxQueuedCommands: 1 });
      await waylandScreen(env, brief).writeClipboard(TEXT, signal);
      await brief.close();
      const form = await open('gtk3');
      await screen.pressKey('v', ['ctrl'], turn);
      await expect.poll(() => form.state().name).toBe(TEXT);
      for (const text of ['two\nlines\n', '']) {
        await screen.writeClipboard(text, signal);
        expect(await screen.readClipboard(signal)).toBe(text);
      }
    });

    test('reads 4 MiB from the clipboard, and refuses a byte more', async () => {
      const full = 'x'.repeat(4 * 2 ** 20);
      await screen.writeClipboard(full, signal);
      expect((await screen.readClipboard(signal)).length).toBe(full.length);
      await screen.writeClipboard(`${full}x`, signal);
      await expect(screen.readClipboard(signal)).rejects.toThrow('more than 4 MiB');
    });

    test('lists its limits, and refuses each in the same words', async () => {
      const [click, outline, ...rest] = await screen.limitations(signal);
      expect(rest).toEqual([]);
      await expect(screen.click({ x: 1, y: 1 }, { ...once, modifiers: ['ctrl'] }, turn)).rejects.toThrow(click);
      await expect(screen.outline('1', 'red', signal)).rejects.toThrow(outline);
    });

    test("finds sway's socket when the one it was given has gone", async () => {
      const stale = waylandScreen({ ...env, SWAYSOCK: env.SWAYSOCK.replace(/\d+\.sock$/, '0.sock') }, runner);
      expect(await stale.monitors(signal)).toHaveLength(1);
    });

    test('still types and captures on a compositor that it cannot ask about windows', async () => {
      const { SWAYSOCK: _, ...unknown } = env;
      const other = waylandScreen(unknown, runner);
      const form = await open('gtk3');
      await other.typeText(TEXT, turn);
      await expect.poll(() => form.state().name).toBe(TEXT);
      expect(sizeOf((await other.capture(undefined, 320, signal)).png)).toEqual([320, 200]);
      await expect(other.focusWindow(form.id, signal)).rejects.toThrow('only sway is supported');
      const statuses = (await waylandFindings(unknown, runner, signal)).map(({ status }) => status);
      expect(statuses.slice(0, 5)).toEqual(['optional', 'optional', 'ok', 'ok', 'ok']);
    });
  });
});
