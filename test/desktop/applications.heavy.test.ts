import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { refIn } from '../rigs/office/jobs.js';
import { officeNeeds, startOfficeSession } from '../rigs/office/session.ts';

const SLOW = { timeout: 180_000 };
const needs = officeNeeds('gnome-text-editor', 'kate', 'gimp', 'thunderbird');

describeNeeding('applications of each toolkit', needs, () => {
  let home, act, refusal;
  beforeAll(async () => {
    const session = await startOfficeSession();
    ({ home, act, refusal } = session);
    return session.stop;
  });

  const appears = (criteria) => act('wait', { timeout: 50, ...criteria });
  const goes = (criteria) => appears({ gone: true, ...criteria });
  const firstFound = async (query) => (await act('find', { query })).split('\n')[0];

  function fileWith(name, text) {
    writeFileSync(join(home, name), text);
    return join(home, name);
  }

  /** Launches an application for the tests of one group, and ends it after them. `files` are written first. */
  function launched(args, files = {}) {
    const app = { result: '' };
    beforeAll(async () => {
      for (const [name, text] of Object.entries(files)) fileWith(name, text);
      app.result = await act('launch', args);
    }, SLOW.timeout);
    afterAll(async () => {
      const pid = Number(/process (\d+)/.exec(app.result)?.[1]);
      if (existsSync(`/proc/${pid}`)) process.kill(pid, 'SIGKILL');
      await vi.waitUntil(async () => (await act('status')).includes('Windows: none'), { timeout: 30_000 });
    });
    return app;
  }

  describe('Text Editor, in GTK 4', () => {
    const app = 'org.gnome.TextEditor';
    launched({ app, open: '~/my $notes; 100%f.txt' }, { 'my $notes; 100%f.txt': 'one apple, two apples\n' });
    const saved = () => readFileSync(join(home, 'my $notes; 100%f.txt'), 'utf8');

    test('it opens the file, and bars and pages that are not drawn are not listed', SLOW, async () => {
      await appears({ contains: 'two apples' });
      const snapshot = await act('snapshot', { max_depth: 50 });
      expect(snapshot).toContain('[button] "Menu" (clickable)');
      expect(snapshot).not.toMatch(/Could Not Open File|Retry|Document Restored|Start or Open|Gtk[A-Z]/);
    });

    test('the search bar is typed in, and Replace All is clicked', SLOW, async () => {
      await act('key', { key: 'Ctrl+h' });
      await appears({ name: 'Replace All', role: 'button' });
      await act('type', { element: 'search bar', text: 'apple' });
      await act('fill', { fields: { Replace: 'pear' }, click: 'Replace All' });
      await act('key', { key: 'Escape' });
      await goes({ name: 'Replace All' });
      await act('key', { key: 'Ctrl+s' });
      await expect.poll(saved).toBe('one pear, two pears\n');
    });

    test('after a good save, a wait for the error bar times out', SLOW, async () => {
      expect(await refusal('wait', { name: 'Could Not Open File', timeout: 0 })).toContain('Timed out');
    });

    test('in the menu, a box with no action is clicked, and so is Preferences', SLOW, async () => {
      await act('click', { element: 'Menu' });
      await appears({ name: 'Preferences' });
      await act('click', { element: 'Dark style' });
      await appears({ name: 'Dark style', checked: true });
      await act('click', { element: 'Preferences' });
      await appears({ window: 'Preferences', name: 'Margin Position' });
    });

    test('a field below the fold is filled by the name of its row', SLOW, async () => {
      await act('fill', { window: 'Preferences', fields: { 'Margin Position': 72 } });
      await appears({ role: 'spin button', text: '72' });
      await act('window', { action: 'close', window: 'Preferences' });
      await goes({ window: 'Preferences' });
    });

    test("a second file opens in the running window, and the first one's tab is not read", SLOW, async () => {
      const open = pathToFileURL(fileWith('second one.txt', 'plums\n')).href;
      expect(await act('launch', { app, open })).toContain('Its window "second one.txt');
      await appears({ contains: 'plums' });
      await goes({ contains: 'two pears' });
    });

    test('what cannot be opened is refused', SLOW, async () => {
      expect(await refusal('launch', { app, open: '--new-window' })).toContain('is no full path');
      expect(await refusal('launch', { app, open: '~/missing.txt' })).toContain('There is no file');
      expect(await refusal('launch', { open: '~/second one.txt' })).toContain('open needs app');
    });

    test('once it has closed, an observation names it and not all that it held', SLOW, async () => {
      await act('observe', { screenshot: false });
      await act('window', { action: 'close', window: 'Text Editor' });
      await goes({ app_name: 'gnome-text-editor' });
      await expect.poll(() => act('status')).toContain('Accessible applications: none');
      const gone = (await act('observe', { screenshot: false })).split('\n').slice(1);
      expect(gone).toEqual([expect.stringMatching(/^- .*\[application\]/), expect.stringMatching(/^- .*\[frame\]/)]);
    });
  });

  describe('Kate, in Qt', () => {
    launched({ app: 'kate', open: '~/first.txt' }, { 'first.txt': 'figs\n' });

    test('Open means the button of the modal dialog, not the one that it blocks', SLOW, async () => {
      const blocked = refIn(await firstFound('Open button'));
      await act('key', { key: 'Ctrl+o' });
      await appears({ window: 'Open File', name: 'Cancel' });
      expect(await act('snapshot')).toContain('A window that waits for a dialog is shown as one line.');
      expect(await refusal('click', { ref: blocked })).toContain('waits for the dialog "Open File');
      await act('fill', { fields: { 'File name': fileWith('other.txt', 'dates\n') }, click: 'Open' });
      await appears({ window: 'other.txt' });
    });

    test('a drop-down list in the settings is filled, and its closed list is not shown', SLOW, async () => {
      await act('key', { key: 'Ctrl+Shift+comma' });
      await appears({ name: 'Show whitespace indicators:' });
      expect(await act('snapshot', { max_depth: 50 })).not.toContain('At the end of a line');
      await act('fill', { fields: { 'Show whitespace indicators': 'Always' } });
      await appears({ role: 'combo box', name: 'Always' });
    });

    test('the pointer reaches a box that is scrolled away', SLOW, async () => {
      // With a modifier the pointer is used, and not the box's action.
      await act('click', { element: 'Fold first line', modifiers: ['shift'] });
      await appears({ name: 'Fold first line', checked: true });
    });
  });

  describe('GIMP, in GTK 2', () => {
    const gimp = launched({ app: 'gimp' });

    test('it is read past its splash screen, and its menu and dialog make an image', SLOW, async () => {
      expect(gimp.result).toContain('Its window "GNU Image Manipulation Program"');
      await appears({ role: 'menu', name: 'File' });
      await goes({ name: 'New...' });
      await act('click', { element: 'File menu' });
      await appears({ name: 'New...' });
      await act('click', { element: 'New... menu item' });
      await appears({ window: 'Create a New Image', name: 'OK' });
      await act('fill', { window: 'Create a New Image', fields: { Width: 320, Height: 200 }, click: 'OK' });
      await appears({ window: '320x200' });
    });
  });

  describe('Thunderbird', () => {
    launched({ app: 'thunderbird' });

    test('addresses that become tokens count as filled', SLOW, async () => {
      await appears({ name: 'New Message', role: 'button' });
      await act('click', { element: 'New Message button' });
      await appears({ window: 'Write', name: 'Subject', role: 'entry' });
      const fields = { To: 'ann@example.org, bob@example.org', Subject: 'Lunch' };
      expect(await act('fill', { window: 'Write', fields })).toMatch(/^Filled 2 of 2 fields.*shows "ann@example.org"/s);
      for (const name of ['ann@example.org', 'bob@example.org']) await appears({ role: 'label', name });
      await appears({ window: 'Write: Lunch' });
    });
  });

  describe('an application that stays without accessibility', () => {
    launched({ app: 'Plain Message' });

    test('the advice is not to launch it again', SLOW, async () => {
      const snapshot = await act('snapshot');
      expect(snapshot).toContain('starting it again will not help');
      expect(snapshot).not.toContain('desktop_launch');
    });
  });
});
