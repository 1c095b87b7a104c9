import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execArguments } from '../../src/desktop/actions/exec-line.ts';
import { chordOf } from '../../src/desktop/actions/keys.ts';
import { findApp, installedApps } from '../../src/desktop/apps.ts';
import { tempFolder } from '../helpers/files.ts';

const entry = (name, more = '', exec = 'true') =>
  `[Desktop Entry]\nType=Application\nName=${name}\nName[de]=Anders\nExec=${exec}\n${more}\n[Desktop Action x]\nName=X\n`;

function environmentWith(files) {
  const root = tempFolder(files);
  return { XDG_DATA_HOME: join(root, 'own'), XDG_DATA_DIRS: join(root, 'all'), XDG_CURRENT_DESKTOP: 'XFCE' };
}

test("applications are listed as a menu would, and the user's own entry wins", async () => {
  const env = environmentWith({
    'own/applications/edit.desktop': entry('My Editor'),
    'all/applications/edit.desktop': entry('Editor'),
    'own/applications/gone.desktop': entry('Gone', 'Hidden=true'),
    'all/applications/gone.desktop': entry('Gone'),
    'all/applications/kde/edit.desktop': entry('Other Editor', '', '/bin/kedit %U'),
    'all/applications/quiet.desktop': entry('Quiet', 'NoDisplay=true'),
    'all/applications/gnome.desktop': entry('Gnome', 'OnlyShowIn=GNOME;'),
    'all/applications/missing.desktop': entry('Missing', 'TryExec=/no/such/program'),
    'all/applications/top.desktop': entry('Top', 'Terminal=true'),
  });
  expect(await installedApps(env)).toEqual([
    { id: 'edit.desktop', name: 'My Editor' },
    { id: 'kde-edit.desktop', name: 'Other Editor' },
  ]);
  const found = { edit: 'My Editor', 'my editor': 'My Editor', kedit: 'Other Editor', 'quiet.desktop': 'Quiet' };
  for (const [query, name] of Object.entries(found)) expect((await findApp(query, env)).name).toBe(name);
  await expect(findApp('editor', env)).rejects.toThrow('Give one ID: edit.desktop, kde-edit.desktop.');
  await expect(findApp('top', env)).rejects.toThrow('runs in a terminal');
  for (const query of ['gone', '/bin/sh', '../edit.desktop']) {
    await expect(findApp(query, env)).rejects.toThrow('No application is called');
  }
});

test.each([
  ['app %U --file=%f 100%%', ['app', '--file=', '100%']],
  ['app %i %c', ['app', '--icon', 'pic', 'A %f']],
  [String.raw`"/my app" "a\\\\b \\$x \\"q\\"" ""`, ['/my app', 'a\\b $x "q"', '']],
  ["sh -c 'a; b' c\\\\ d", ['sh', '-c', 'a; b', 'c d']],
])('Exec=%s', async (exec, argv) => {
  const env = environmentWith({ 'own/applications/a.desktop': entry('A %f', 'Icon=pic', exec) });
  expect(execArguments(await findApp('a', env))).toEqual(argv);
});

test.each([
  ['app %U', 'https://localhost/a b', ['app', 'https://localhost/a b']],
  ['app "%f" --new', '/tmp/$(x) %c', ['app', '/tmp/$(x) %c', '--new']],
  ['app --file=%F', '/tmp/a', ['app', '--file=/tmp/a']],
])('Exec=%s opens %s', (exec, target, argv) => {
  expect(execArguments({ exec, name: 'A' }, target)).toEqual(argv);
});

test.each([
  ['app 100%%f', '/tmp/a', 'has no place for a file'],
  ["sh -c 'view %f'", '/tmp/a; reboot', 'has no place for a file'],
  ['app %f', 'https://localhost/', 'opens no URL'],
])('Exec=%s is refused %s', (exec, target, message) => {
  expect(() => execArguments({ exec, name: 'A', file: '/a.desktop' }, target)).toThrow(message);
});

test('an unclosed quote in Exec is refused', () => {
  expect(() => execArguments({ exec: 'app "a', file: '/a.desktop' })).toThrow('/a.desktop has an unclosed quote');
});

test.each([
  ['Ctrl+Shift+T', 't', ['ctrl', 'shift']],
  ['ctrl++', '+', ['ctrl']],
  ['+', '+', []],
  [' ', ' ', []],
  ['A', 'A', []],
  ['enter', 'Return', []],
  ['PageDown', 'Page_Down', []],
  ['alt+f4', 'F4', ['alt']],
])('the chord "%s"', (text, key, modifiers) => {
  expect(chordOf(text, [])).toEqual({ key, modifiers });
});
