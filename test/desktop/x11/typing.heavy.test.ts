import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openConnection } from '../../../src/desktop/x11/connect.ts';
import { x11Screen } from '../../../src/desktop/x11/index.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { TOOLKITS } from '../../rigs/apps/index.ts';
import { startX11 } from '../../rigs/x11.ts';
import { bundledDriver, needs, openForm, signal, turn } from './desktop.ts';

const MORE_THAN_SPARE = String.fromCodePoint(...Array.from({ length: 45 }, (_, index) => 0x4e00 + index));
const TEXT = `Grüße 漢字 🙂 Spaß À 漢字 🙂 <(aA)> Жж€ ${MORE_THAN_SPARE}`;
const CAPS_LOCK = 2;

describeNeeding('typing on X11', needs, () => {
  let rig;
  let screen;
  let observer;
  let form;
  let untouched;

  async function keyboard() {
    const { keyMask } = await observer.ask('QueryPointer', observer.root);
    return {
      keymap: (await observer.ask('GetKeyboardMapping', 8, 248)).map((row) => row.slice(0, 2).join()).join(' '),
      down: [...(await observer.ask('QueryKeymap'))].some(Boolean),
      keyMask,
      journal: await observer.numbers(observer.root, '_SYSGATE_INPUT'),
    };
  }
  async function clear() {
    await screen.pressKey('a', ['ctrl'], turn);
    await screen.pressKey('BackSpace', [], turn);
    await expect.poll(() => form.state().name).toBe('');
  }
  async function expectTyped(text) {
    await clear();
    await screen.typeText(text, turn);
    await expect.poll(() => form.state().name, { timeout: 10_000 }).toBe(text);
  }
  async function lockCaps() {
    await screen.pressKey('Caps_Lock', [], turn);
    onTestFinished(() => screen.pressKey('Caps_Lock', [], turn));
  }

  /** Gives a function that clicks into one of the form's fields. */
  async function fieldClicker() {
    const widgets = await (await rig.window(form.title)).widgets();
    return (name) => {
      const [x, y] = widgets.find((widget) => widget.name === name).box;
      return screen.click({ x: x + 20, y: y + 10 }, { button: 'left', count: 1, modifiers: [] }, turn);
    };
  }

  // A desktop for each form, since openbox lags long behind hundreds of keymap changes.
  async function startDesktop(toolkit) {
    rig = await startX11();
    screen = x11Screen(rig.env);
    observer = await openConnection(rig.env);
    untouched = await keyboard();
    form = await openForm(rig, screen, toolkit);
  }
  async function stopDesktop() {
    observer?.close();
    await screen?.close();
    await rig?.stop();
  }

  describe.each(TOOLKITS)('in %s', (toolkit) => {
    beforeAll(() => startDesktop(toolkit));
    afterAll(stopDesktop);

    test('any text arrives exactly, ten times in a row, and the keymap is restored', async () => {
      for (let round = 0; round < 10; round++) await expectTyped(TEXT);
      expect(await keyboard()).toEqual(untouched);
    });

    test('Caps Lock changes nothing, and stays on', async () => {
      await lockCaps();
      for (let round = 0; round < 10; round++) await expectTyped('Spaß À 漢字 🙂');
      expect(await keyboard()).toEqual({ ...untouched, keyMask: CAPS_LOCK });
    });
  });

  describe('when things go wrong', () => {
    beforeAll(() => startDesktop('gtk3'));
    afterAll(stopDesktop);

    test('a refusal before any press leaves nothing held or borrowed', async () => {
      await lockCaps();
      for (let allowed = 0; allowed < 7; allowed++) {
        let checks = 0;
        const check = () => {
          if (checks++ === allowed) throw new Error('A dialog is open.');
        };
        await expect(screen.typeText('A漢B字', { signal, check })).rejects.toThrow('A dialog is open.');
        expect(await keyboard()).toEqual({ ...untouched, keyMask: CAPS_LOCK });
      }
    });

    test('a cancelled drag lets go of the button', async () => {
      const { area } = await form.window();
      const cancel = new AbortController();
      const dragging = screen.drag(
        [
          { x: area.x + 20, y: area.y + 45 },
          { x: area.x + 50, y: area.y + 45 },
        ],
        50,
        { ...turn, signal: cancel.signal },
      );
      await expect.poll(async () => (await keyboard()).keyMask).toBe(0x100);
      cancel.abort(new Error('Cancelled.'));
      await expect(dragging).rejects.toThrow('Cancelled.');
      expect(await keyboard()).toEqual(untouched);
    });

    test('recover undoes what a killed gateway left', async () => {
      await lockCaps();
      const argv = bundledDriver(
        rig.env,
        `
        let checks = 0;
        await screen.pressKey('漢', ['ctrl', 'shift'], { signal, check() {
          if (++checks < 5) return;
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
        } });`,
      );
      const gateway = rig.spawn(argv);
      await expect.poll(keyboard).toMatchObject({ down: true, keyMask: 0b101 });
      gateway.kill('SIGKILL');
      await once(gateway, 'exit');
      const left = await keyboard();
      expect(left.down).toBe(true);
      expect(left.keymap).not.toBe(untouched.keymap);
      await screen.recover(signal);
      expect(await keyboard()).toEqual({ ...untouched, keyMask: CAPS_LOCK });
    });

    test('borrowed keys wait for an application that has stalled', async () => {
      await clear();
      form.child.kill('SIGSTOP');
      setTimeout(() => form.child.kill('SIGCONT'), 700);
      await screen.typeText(MORE_THAN_SPARE, turn);
      await expect.poll(() => form.state().name).toBe(MORE_THAN_SPARE);
    });

    test('keys do not overtake a click that a busy window manager holds back', async () => {
      const clickInto = await fieldClicker();
      // On an overloaded machine the click's own wait runs out. Recovery then waits for the click again.
      const arrival = () => vi.waitFor(() => screen.recover(signal), { timeout: 45_000 });
      const click = (name) => clickInto(name).catch(arrival);
      await screen.typeText(MORE_THAN_SPARE, turn);
      await click('Notes');
      await screen.typeText('one\r\ntwo', turn);
      await click('Name');
      await expect.poll(() => form.state().notes).toBe('one\ntwo');
    });

    test('a double click stays one when the gateway stalls at each check', async () => {
      await expectTyped('w'.repeat(60));
      const [x, y, , height] = (await (await rig.window()).widgets()).find(({ name }) => name === 'Name').box;
      // Longer than GTK's 400 ms for a double click.
      const check = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
      await screen.click(
        { x: x + 50, y: y + height / 2 },
        { button: 'left', count: 2, modifiers: [] },
        { signal, check },
      );
      await screen.pressKey('x', [], turn);
      await expect.poll(() => form.state().name, { timeout: 10_000 }).toBe('x');
    });

    test('what cannot be typed is refused before any key', async () => {
      await clear();
      await expect(screen.typeText('ab\0', turn)).rejects.toThrow('U+0000 is not a character that can be typed');
      await expect(screen.pressKey('Retrun', [], turn)).rejects.toThrow('Unknown key "Retrun"');
      await screen.typeText('c', turn);
      await expect.poll(() => form.state().name).toBe('c');
    });

    test('another layout, with its second group chosen, types the same', async () => {
      await rig.run(['setxkbmap', '-layout', 'de,ru']);
      await screen.pressKey('Shift_L', [], turn);
      (await observer.extension('xkb')).LatchLockState(0x100, 0, 0, true, 1, 0, 0, false, 0);
      const before = await keyboard();
      await expectTyped('yz Grüße @^` Жж');
      expect(await keyboard()).toEqual(before);
    });
  });

  describe('under a window manager that has stalled', () => {
    beforeAll(() => startDesktop('gtk3'));
    afterAll(stopDesktop);

    test('a held-back click is reported, and no key is sent until it has arrived', async () => {
      const click = await fieldClicker();
      const [manager] = await observer.numbers(observer.root, '_OPENBOX_PID');
      process.kill(manager, 'SIGSTOP');
      try {
        await expect(click('Notes')).rejects.toThrow('A click has not reached the application yet');
        await expect(screen.typeText('early', turn)).rejects.toThrow('A click has not reached the application yet');
      } finally {
        process.kill(manager, 'SIGCONT');
      }
      await screen.typeText('late', turn);
      await expect.poll(() => form.state()).toMatchObject({ name: '', notes: 'late' });
      expect(await keyboard()).toEqual(untouched);
    });
  });
});
