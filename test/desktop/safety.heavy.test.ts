import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import x11 from 'x11';
import { hashToken } from '../../src/support/token-hash.ts';
import { tempFolder } from '../helpers/files.ts';
import { connect, startServer } from '../helpers/server.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { textCalls } from '../helpers/tasks.ts';
import { formApp, formNeeds } from '../rigs/apps/index.ts';
import { desktopConfig, operatorOf, showForm, startOperator } from '../rigs/apps/operator.ts';
import { sessionEnvironment, sessionScript, startX11, x11Needs } from '../rigs/x11.ts';

/** More than there are spare keys, so that typing borrows key mappings and keeps pace with the application. */
const UNMAPPED = String.fromCodePoint(...Array.from({ length: 50 }, (_, index) => 0x4e00 + index));
const LONG_TEXT = `${UNMAPPED}${'and more\n'.repeat(30)}`.repeat(60);
const LEFT_BUTTON = 0x100;
const IN_USE = 'Another caller is using this desktop';
const GUARDED = 'Only the user may answer it';

/** What the X server itself says is held, and its key mappings. */
async function inputState({ DISPLAY }) {
  const display = await promisify(x11.createClient)({ display: DISPLAY });
  const { client, screen, min_keycode: first, max_keycode: last } = display;
  const ask = (request, ...args) => promisify(client[request]).call(client, ...args);
  const state = {
    mask: (await ask('QueryPointer', screen[0].root)).keyMask,
    keys: [...(await ask('QueryKeymap'))],
    mappings: (await ask('GetKeyboardMapping', first, last - first + 1)).map(([keysym]) => keysym),
  };
  client.terminate();
  return state;
}

describeNeeding('desktop safety', { ...x11Needs, ...formNeeds }, () => {
  let desktop, one, two, form, idle;
  beforeAll(async () => {
    desktop = await startX11();
    const tools = [{ name: 'Risky', description: 'Needs a yes.', command: 'echo ran', confirm: true }];
    one = await startOperator(desktop.env);
    two = await startOperator(desktop.env, {
      builtins: { desktop: {}, dialogs: {} },
      tools,
      approvals: { via: ['desktop'] },
    });
    idle = await inputState(desktop.env);
  });
  afterAll(async () => {
    await Promise.all([one?.client.close(), two?.client.close()]);
    await desktop?.stop();
  });
  beforeEach(async () => {
    form = await showForm(desktop, 'gtk3');
  });
  afterEach(() => form.stop());

  /** Resolves once the form shows some of the text. */
  async function startTyping(operator) {
    await operator.act('click', { ref: await operator.ref('"Notes"') });
    const cancel = new AbortController();
    const result = operator.call('type', { text: LONG_TEXT }, { signal: cancel.signal }).catch(() => 'no answer');
    await form.field('notes').not.toBe('');
    return { result, cancel: () => cancel.abort() };
  }

  async function startDragging(operator) {
    const ends = { from_ref: await operator.ref('"Canvas"'), to_ref: await operator.ref('"Notes"') };
    const cancel = new AbortController();
    operator.call('drag', { ...ends, duration: 10 }, { signal: cancel.signal }).catch(() => {});
    await expect.poll(async () => (await inputState(desktop.env)).mask).toBe(LEFT_BUTTON);
    return () => cancel.abort();
  }

  test('cancelled typing stops, and leaves nothing held or borrowed', async () => {
    (await startTyping(one)).cancel();
    await two.act('key', { key: 'y' });
    expect(await inputState(desktop.env)).toEqual(idle);
    await form.field('notes').toMatch(/y$/);
    const typed = form.state().notes.slice(0, -1);
    expect(typed).toBe(LONG_TEXT.slice(0, typed.length));
    expect(typed.length).toBeLessThan(LONG_TEXT.length);
  });

  test('callers of one gateway take turns too, and so do the calls of one caller', async () => {
    const secrets = ['a', 'b'].map((letter) => letter.repeat(40));
    const tokens = secrets.map((secret) => ({ name: secret[0], sha256: hashToken(secret) }));
    const server = await startServer(desktopConfig(desktop.env, { auth: { tokens } }), { env: desktop.env });
    const as = async (secret) =>
      operatorOf(await connect('http-2025', server, { headers: { Authorization: `Bearer ${secret}` } }));
    const [first, second] = [await as(secrets[0]), await as(secrets[1])];
    const cancel = await startDragging(first);
    const refusals = await Promise.all([first, second].map(({ refusal }) => refusal('key', { key: 'x' })));
    expect(refusals).toEqual([expect.stringContaining('still under way'), expect.stringContaining(IN_USE)]);
    cancel();
    await second.act('key', { key: 'y' });
    await form.field('keys').toEqual(['y']);
  });

  test('a second gateway is refused during a drag, and cancelling the drag lets go of the button', async () => {
    const cancel = await startDragging(one);
    expect(await two.refusal('key', { key: 'x' })).toContain(IN_USE);
    cancel();
    await expect.poll(() => inputState(desktop.env), { timeout: 5000 }).toEqual(idle);
    await two.act('key', { key: 'y' });
    await form.field('keys').toEqual(['y']);
  });

  test.each([
    ['dragging', startDragging],
    ['typing', startTyping],
  ])('a gateway killed while %s leaves no lock, and the next one lets go for it', async (_, start) => {
    const doomed = await startOperator(desktop.env);
    await start(doomed);
    process.kill(doomed.client.transport.pid, 'SIGKILL');
    await two.act('key', { key: 'Escape' });
    expect(await inputState(desktop.env)).toEqual(idle);
  });

  test('an approval dialog stops typing, and no gateway acts until the user has answered', async () => {
    const save = await one.ref('"Save"');
    const typing = await startTyping(one);
    const answer = textCalls(two.client)('Risky', {});
    expect((await typing.result).text).toContain(GUARDED);
    // A window manager does not focus a window that opens while someone types.
    const activate = ['xdotool', 'search', '--onlyvisible', '--name', 'approval needed', 'windowactivate'];
    await vi.waitFor(() => desktop.run(activate), { timeout: 30_000 });
    const dialog = await desktop.window('approval needed');
    expect(await inputState(desktop.env)).toEqual(idle);
    for (const { ref, refusal, act } of [one, two]) {
      const yes = await ref(/(button|list item).*Yes"/);
      await act('observe');
      const rows = [
        ['click', { ref: yes }],
        ['click', { coordinate: [640, 400] }],
        ['key', { key: 'alt+y' }],
        ['type', { text: '\t ' }],
        ['scroll', { direction: 'down' }],
        ['drag', { from_ref: yes, to_ref: yes }],
        ['window', { action: 'close', window: dialog.title }],
        ['window', { action: 'move', window: dialog.title, x: 0 }],
        ['window', { action: 'focus', window: form.title }],
        ['clipboard', { action: 'set', text: 'x' }],
        ['launch', { app: 'anything' }],
      ];
      for (const [tool, args] of rows) expect(await refusal(tool, args)).toContain(GUARDED);
    }
    expect(await Promise.race([answer, 'unanswered'])).toBe('unanswered');
    await dialog.press('Escape');
    expect(await answer).not.toMatch(/^ran/);
    await one.act('click', { ref: save });
    await form.field('saved').toBeDefined();
  });

  test('a frozen application costs a deadline, and works again once thawed', async () => {
    const save = await one.ref('"Save"');
    form.child.kill('SIGSTOP');
    expect(await one.refusal('click', { ref: save })).toMatch(/answer|respond/);
    await two.act('clipboard', { action: 'set', text: 'free' });
    form.child.kill('SIGCONT');
    await one.act('type', { ref: await one.ref('"Name"'), text: 'thawed' });
    expect(form.state().name).toBe('thawed');
    expect(form.state().saved).toBeUndefined();
  });
});

describeNeeding('a desktop that restarts', { ...x11Needs, ...formNeeds }, () => {
  test('the same gateway reconnects to the display and the bus', async () => {
    // A number far from those that other rigs take, so that it is free again for the second start.
    const shim = `#!/bin/sh\nPATH=\${PATH#*:} exec Xvfb :${1000 + (process.pid % 9000)} "$@"\n`;
    const home = tempFolder({ 'bin/Xvfb': shim });
    const base = { PATH: `${home}/bin:${process.env.PATH}`, HOME: home, XDG_RUNTIME_DIR: join(home, 'run') };
    let operator;
    for (const text of ['first 漢', 'second 字']) {
      rmSync(base.XDG_RUNTIME_DIR, { recursive: true, force: true });
      mkdirSync(base.XDG_RUNTIME_DIR, { mode: 0o700 });
      const session = spawn('bash', [sessionScript], { env: base, stdio: ['pipe', 'pipe', 'inherit'] });
      const ended = once(session, 'exit');
      const env = await sessionEnvironment(session);
      const form = formApp('gtk3');
      const app = spawn(form.argv[0], form.argv.slice(1), { env, stdio: 'ignore' });
      const stop = async () => {
        app.kill('SIGKILL');
        session.stdin.end();
        await ended;
      };
      onTestFinished(stop);
      operator ??= await startOperator(env);
      await operator.act('click', { ref: await operator.ref('"Name"') });
      await operator.act('type', { text });
      await expect.poll(() => form.state().name).toBe(text);
      await stop();
      expect(await operator.refusal('key', { key: 'a' })).toMatch(/display/i);
    }
  });
});
