import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { isGuarded } from '../../../src/linux/dialogs/guard.ts';
import { isRunning } from '../../helpers/processes.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';
import { AWKWARD, gatewayOn, shownIn } from './rig.ts';

const CHOICES = ['- [ ] plan', AWKWARD, '--help', '-reverse', 'TRUE'];

describeNeeding('dialogs on a desktop', x11Needs, () => {
  let desktop;
  let count = 0;
  beforeAll(async () => {
    desktop = await startX11();
    return desktop.stop;
  });
  afterEach(() => void vi.unstubAllEnvs());

  describe.each(['zenity', 'kdialog'])('%s', (backend) => {
    const answered = { cancelled: false, timed_out: false, backend };

    async function ask(args, context) {
      const { json } = await gatewayOn(desktop.env, { backend });
      const title = `- [*] ${++count} ${AWKWARD}`;
      const result = json('ask_user', { title, message: AWKWARD, ...args }, context);
      const unseen = result.then((early) => Promise.reject(new Error(`No dialog showed: ${JSON.stringify(early)}`)));
      return { result, window: await Promise.race([desktop.window(title), unseen]) };
    }

    test.each([
      ['Yes', true],
      ['No', false],
    ])('a confirmation shows its text literally and takes %s', async (button, confirmed) => {
      const message = `- [ ] plan\n<b>${AWKWARD}</b>`;
      const { result, window } = await ask({ op: 'confirmation', message });
      expect(await shownIn(window)).toContain(message);
      await window.click(button);
      expect(await result).toEqual({ confirmed, ...answered });
    });

    test('a choice', async () => {
      const { result, window } = await ask({ op: 'choice', choices: CHOICES });
      await expect.poll(() => shownIn(window)).toEqual(expect.arrayContaining(CHOICES));
      expect((await shownIn(window)).filter((text) => text === AWKWARD)).toHaveLength(2);
      await window.click(backend === 'kdialog' ? '\u2060--help' : '--help');
      await window.click('OK');
      expect(await result).toEqual({ selected: '--help', index: 2, ...answered });
    });

    test('several choices', async () => {
      const { result, window } = await ask({ op: 'multi_check', choices: CHOICES });
      for (const name of ['- [ ] plan', 'TRUE']) await window.click(name, backend === 'zenity' ? -20 : undefined);
      await window.click('OK');
      expect(await result).toEqual({ selected: ['- [ ] plan', 'TRUE'], indices: [0, 4], ...answered });
    });

    test('input starts from the default', async () => {
      const { result, window } = await ask({ op: 'input', default_value: `-style=${AWKWARD}` });
      expect(await shownIn(window)).toContain(AWKWARD);
      await window.press('End', 'space', 'x', 'Return');
      expect(await result).toEqual({ input: `-style=${AWKWARD} x`, ...answered });
    });

    test('an alert', async () => {
      const { result, window } = await ask({ op: 'alert' });
      expect(await shownIn(window)).toContain(AWKWARD);
      await window.press('Return');
      expect(await result).toEqual({ acknowledged: true, ...answered });
    });

    test('a password is masked, and comes back exactly', async () => {
      const { result, window } = await ask({ op: 'password' });
      expect(await shownIn(window)).toContain(AWKWARD);
      await window.type(' s3|cr\\et ');
      expect(JSON.stringify(await window.widgets())).not.toContain('s3|cr');
      await window.press('Return');
      expect(await result).toEqual({ password: ' s3|cr\\et ', ...answered });
    });

    test.each([
      ['confirmation', { confirmed: false }],
      ['choice', { selected: null, index: -1 }],
      ['password', { password: null }],
    ])('Escape cancels a %s', async (op, fields) => {
      const { result, window } = await ask({ op, choices: CHOICES });
      await window.press('Escape');
      expect(await result).toEqual({ ...fields, ...answered, cancelled: true });
    });

    test('a timeout is not a cancel', async () => {
      const { json } = await gatewayOn(desktop.env, { backend });
      const result = await json('ask_user', { op: 'confirmation', message: 'Well?', timeout: 1 });
      expect(result).toEqual({ confirmed: false, ...answered, timed_out: true });
    });

    test('a cancelled call closes its dialog and lifts the guard', async () => {
      const controller = new AbortController();
      const { result, window } = await ask({ op: 'input' }, { signal: controller.signal });
      expect(readFileSync(`/proc/${window.pid}/comm`, 'utf8')).toBe(`${backend}\n`);
      expect(isGuarded(desktop.env)).toBe(true);
      controller.abort();
      await result;
      await expect.poll(() => isRunning(window.pid)).toBe(false);
      expect(isGuarded(desktop.env)).toBe(false);
    });

    test('a display that is gone is an error, not a No', async () => {
      const lost = await startX11();
      const { call } = await gatewayOn(lost.env, { backend });
      const question = { op: 'confirmation', title: 'Doomed', message: 'Well?' };
      const during = call('ask_user', question);
      await lost.window('Doomed').finally(lost.stop);
      const failure = { isError: true, text: expect.stringContaining(`nobody answered it.\n${backend} exited`) };
      expect(await during).toMatchObject(failure);
      // Another test's X server may take the freed number, but never this address.
      vi.stubEnv('DISPLAY', 'not a display');
      vi.stubEnv('XDG_RUNTIME_DIR', desktop.env.XDG_RUNTIME_DIR);
      expect(await call('ask_user', question)).toMatchObject(failure);
    });

    test.each(['confirmation', 'input', 'password', 'choice'])('a long %s stays on the screen', async (op) => {
      const message = `${'word '.repeat(100)}${'x'.repeat(400)}`;
      const { result, window } = await ask({ op, message, choices: CHOICES });
      expect((await shownIn(window)).join('').replace(/\s/g, '')).toContain(message.replace(/\s/g, ''));
      const [, , width, height] = (await window.widgets())[0].box;
      expect([width <= 1280, height <= 800]).toEqual([true, true]);
      await window.press('Escape');
      await result;
    });

    describe('approval', () => {
      async function request(target = AWKWARD) {
        const tool = { name: 'T', description: 'A test.', confirm: true, command: 'echo ran; : {{target}}' };
        const spec = { approvals: { via: ['desktop'] }, tools: [{ ...tool, parameters: ['target'] }] };
        const { call } = await gatewayOn(desktop.env, { backend }, spec);
        return () => call('T', { target });
      }

      test('Return denies, even after a stray key', async () => {
        const result = (await request())();
        const window = await desktop.window('approval needed');
        expect((await shownIn(window)).join('\n')).toContain(`\n  target = ${JSON.stringify(AWKWARD)}`);
        await window.press('y', 'Return');
        expect((await result).text).toContain('a person denied it');
        await window.closed();
      });

      test('the longest request is on the screen whole, and Yes approves it', async () => {
        const target = `${'W'.repeat(1900)}end`;
        const result = (await request(target))();
        const window = await desktop.window('approval needed');
        expect((await shownIn(window)).join('').replaceAll('\n↪ ', '')).toContain(target);
        const [x, y, width, height] = (await window.widgets())[0].box;
        expect([x >= 0, y >= 0, x + width <= 1280, height <= 720]).toEqual([true, true, true, true]);
        for (const name of backend === 'kdialog' ? ['✓ Yes', 'OK'] : ['Yes']) await window.click(name);
        expect(await result).toMatchObject({ isError: false, text: expect.stringContaining('ran') });
        await window.closed();
      });

      test('a request that would not fit is not shown', async () => {
        const { text } = await (await request('漢'.repeat(1500)))();
        expect(text).toMatch(/desktop: the request takes \d+ lines, and a dialog can show only 28/);
      });
    });
  });

  test.each([
    ['KDE', 'kdialog', 'zenity'],
    ['ubuntu:GNOME', 'zenity', 'kdialog'],
  ])('on %s, %s is first and %s takes over when it dies', async (name, first, second) => {
    const { json } = await gatewayOn({ ...desktop.env, XDG_CURRENT_DESKTOP: name });
    const result = json('ask_user', { op: 'alert', title: name, message: 'Look' });
    const doomed = await desktop.window(name);
    process.kill(doomed.pid, 'SIGKILL');
    await doomed.closed();
    await (await desktop.window(name)).press('Return');
    expect(await result).toMatchObject({ acknowledged: true, backend: second });
    expect((await json('get_dialog_backend_stats', {})).stats.dialog).toMatchObject({
      [first]: { success: 0, failures: 1, consecutiveFailures: 1 },
      [second]: { success: 1, failures: 0 },
    });
  });
});
