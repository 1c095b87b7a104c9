import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFailed, onTestFinished, test } from 'vitest';
import { isRunning } from '../helpers/processes.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { showForm, startOperator } from '../rigs/apps/operator.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const TEXT = 'Spaß À 漢字 🙂';

describeNeeding('acting on a desktop', { ...x11Needs, ...formNeeds }, () => {
  let desktop, client, call, act, refusal, ref;
  beforeAll(async () => {
    desktop = await startX11();
    ({ client, call, act, refusal, ref } = await startOperator(desktop.env));
  });
  afterAll(async () => {
    await client?.close();
    await desktop?.stop();
  });

  describe.each(TOOLKITS)('%s', (toolkit) => {
    let form, window;
    beforeAll(async () => {
      form = await showForm(desktop, toolkit);
      window = form.title;
      await ref('"Save"');
      return form.stop;
    });

    test('text is exact, is added at the end, and leaves the clipboard alone', async () => {
      await act('clipboard', { action: 'set', text: 'kept 漢' });
      const [name, notes] = [await ref('"Name"'), await ref('"Notes"')];
      expect(await act('type', { ref: name, text: TEXT })).toContain(TEXT);
      await form.field('name').toBe(TEXT);
      await act('type', { ref: notes, text: 'one\ntwo' });
      await act('type', { ref: name, text: '!' });
      await form.field('name').toBe(`${TEXT}!`);
      await act('type', { text: TEXT, clear_first: true });
      await form.field('name').toBe(TEXT);
      await act('click', { ref: notes });
      await form.field('notes').toBe('one\ntwo');
      await act('type', { element: 'name', text: 'new', clear_first: true, submit: true });
      await form.field('name').toBe('new');
      await expect.poll(() => form.state().keys.at(-1)).toMatch(/^(Return|\r)$/);
      expect(await act('clipboard', { action: 'get' })).toBe('kept 漢');
    });

    test('a password is typed but never shown', async () => {
      const result = await act('type', { ref: await ref('"Password"'), text: 'hunter2ß' });
      await form.field('password').toBe('hunter2ß');
      expect(result).not.toContain('hunter');
    });

    test('a click says what changed', async () => {
      expect(await act('click', { element: 'subscribe check box' })).toMatch(/\n.*Subscribe.*checked/);
      await act('click', { ref: await ref('"Save"'), element: 'only a description' });
      await form.field('saved').toMatchObject({ subscribed: true });
    });

    test('keys and clicks take modifiers, buttons and counts', async () => {
      const name = await ref('"Name"');
      await act('type', { ref: name, text: 'word', clear_first: true });
      await act('key', { key: 'a', modifiers: ['ctrl'], window });
      await act('key', { key: 'Ctrl+C' });
      expect(await act('clipboard', { action: 'get' })).toBe('word');
      await act('key', { key: 'backspace' });
      await form.field('name').toBe('');
      await act('type', { ref: name, text: 'w'.repeat(60) });
      await act('click', { ref: name, click_type: 'double' });
      await act('key', { key: 'x' });
      await form.field('name').toBe('x');
      await act('key', { key: 'Home' });
      await act('click', { ref: name, modifiers: ['shift'] });
      await act('key', { key: 'y' });
      await form.field('name').toBe('y');
    });

    test('bad targets and bad text are refused with the next step', async () => {
      const name = await ref('"Name"');
      const before = form.state();
      const rows = [
        ['click', { ref: await ref('"Locked"') }, /"Locked" is disabled\. Do what/],
        ['click', { element: 'twin button' }, /ref_\d+.*ref_\d+/s],
        ['click', { ref: 'ref_99999' }, /snapshot/],
        ['click', {}, /Give ref, element or coordinate/],
        ['click', { coordinate: [1] }, /Give \[x, y\]/],
        ['type', { ref: await ref('"Save"'), text: ' ' }, /takes no text/],
        ['type', { ref: name, text: 'a\nb' }, /use submit/],
        ['type', { ref: name, text: 'a\x1bb' }, /control character/],
        ['key', { key: 'Ctlr+a' }, /is no modifier/],
        ['key', { key: 'NoSuchKey' }, /NoSuchKey/],
        ['drag', { from_ref: name }, /two ends/],
        ['window', { action: 'move', window }, /give x or y/],
      ];
      for (const [tool, args, message] of rows) expect(await refusal(tool, args)).toMatch(message);
      expect(form.state()).toEqual(before);
    });

    // GTK 4's spin button keeps any text until it loses the focus.
    if (toolkit !== 'gtk4')
      test('text that a field drops is an error', async () => {
        await act('click', { ref: await ref('"Amount"') });
        expect(await refusal('type', { text: 'abc', clear_first: true })).toContain('did not take the text');
      });

    test('a menu', async () => {
      await act('click', { ref: await ref('"File"') });
      await act('click', { ref: await ref('"Export"') });
      await form.field('menu').toBe('Export');
    });

    test('a drag', async () => {
      await act('drag', { from_ref: await ref('"Canvas"'), to_ref: await ref('"Notes"') });
      await expect.poll(() => form.state().drag?.[1]).toBeLessThan(-50);
    });

    test('a scroll', async () => {
      const over = await ref('"Row 1"');
      await act('scroll', { ref: over, direction: 'down', steps: 5 });
      await form.field('scroll').toBeGreaterThan(0);
      // Where the row would be is another widget. A toolkit that can do so brings the row back.
      const { drag } = form.state();
      const { isError, text } = await call('click', { ref: over });
      if (isError) expect(text).toMatch(/not on the screen|snapshot/);
      expect(form.state().drag).toEqual(drag);
      await act('scroll', { direction: 'down' });
      await act('scroll', { direction: 'up', steps: 20 });
      await form.field('scroll').toBe(0);
    });

    test('coordinates from before a window moved are refused until it is seen again', async () => {
      await act('observe', { window });
      expect(await act('window', { action: 'move', window, x: 60, y: 70 })).toContain('is at 60, 70');
      expect(await refusal('click', { window, coordinate: [5, 5] })).toMatch(/moved/);
      expect(await act('window', { action: 'resize', window, width: 500 })).toContain('and 500 by');
      await act('observe', { window });
      expect(await refusal('click', { window, coordinate: [900, 5] })).toMatch(/outside/);
      const height = Number(/500 by (\d+)/.exec(await act('window', { action: 'move', window, x: 60 }))[1]);
      await act('drag', { window, from: [20, height - 140], to: [120, height - 130] });
      await form.field('drag').toEqual([100, 10]);
    });

    test('a file chooser', async () => {
      const file = join(desktop.env.HOME, `chosen-${toolkit}.txt`);
      writeFileSync(file, '');
      const save = await ref('"Save"');
      await act('click', { ref: await ref('"Open"') });
      await desktop.window('Choose a file');
      onTestFailed(() => call('window', { action: 'close', window: 'Choose a file' }));
      await ref(/button.*"Cancel/);
      expect(await refusal('click', { ref: save })).toContain('waits for the dialog "Choose a file"');
      if (toolkit !== 'qt') await act('key', { key: 'Ctrl+l' });
      await act('type', { window: 'Choose a file', text: file, submit: true });
      await form.field('file').toBe(file);
    });

    test('closing the window makes its refs stale', async () => {
      const save = await ref('"Save"');
      await act('window', { action: 'close', window });
      await expect.poll(() => form.child.exitCode, { timeout: 10_000 }).toBe(0);
      expect(await refusal('click', { ref: save })).toMatch(/snapshot/);
    });
  });

  test('input raises the window that it is for', async () => {
    const below = await showForm(desktop, 'gtk3');
    onTestFinished(below.stop);
    const password = await ref('"Password"');
    const above = await showForm(desktop, 'qt');
    onTestFinished(above.stop);
    await act('type', { ref: password, text: 'below' });
    await below.field('password').toBe('below');
    expect(above.state().keys).toEqual([]);
    await act('window', { action: 'focus', window: above.title });
    await act('key', { key: 'z' });
    await above.field('keys').toEqual(['z']);
  });

  test('a launched application is accessible, and outlives its gateway', async () => {
    const form = formApp('qt');
    const folder = join(desktop.env.HOME, '.local/share/applications');
    mkdirSync(folder, { recursive: true });
    const exec = `${form.argv.map((word) => `"${word}"`).join(' ')} %U "a b" ;$HOME`;
    writeFileSync(join(folder, 'test.form.desktop'), `[Desktop Entry]\nType=Application\nName=Test Form\nExec=${exec}`);
    const own = await startOperator({ ...desktop.env, QT_LINUX_ACCESSIBILITY_ALWAYS_ON: '' });
    expect(await own.act('launch')).toContain('"test.form.desktop": "Test Form"');
    expect(await own.refusal('launch', { app: 'Test Frm' })).toContain('Did you mean "Test Form"?');
    const started = await own.act('launch', { app: 'test form' });
    const pid = Number(/process (\d+)/.exec(started)[1]);
    onTestFinished(() => void process.kill(pid));
    expect(started).toContain('Its window "Form qt"');
    expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toBe([...form.argv, 'a b', ';$HOME', ''].join('\0'));
    const gateway = own.client.transport.pid;
    await own.client.close();
    await expect.poll(() => isRunning(gateway)).toBe(false);
    await act('type', { ref: await ref('"Name"'), text: 'alive' });
    expect(form.state().name).toBe('alive');
  });
});
