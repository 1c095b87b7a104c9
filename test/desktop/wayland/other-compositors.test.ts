import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { waylandFindings, waylandScreen } from '../../../src/desktop/wayland/index.ts';
import { LocalRunner } from '../../../src/process/local-runner.ts';
import { tempFolder } from '../../helpers/files.ts';

const signal = new AbortController().signal;
const turn = { signal, check() {} };
const runner = new LocalRunner({ maxConcurrentCommands: 8, maxQueuedCommands: 100 });
afterAll(() => runner.close());

// Stand-ins, not the real programs: ydotool needs /dev/uinput, and wtype and grim refuse like this only on GNOME or KDE.
const STAND_INS = {
  wtype: 'echo "Compositor does not support the virtual keyboard protocol" >&2; exit 1',
  grim: `echo "compositor doesn't support wlr-screencopy-unstable-v1" >&2; exit 1`,
  ydotool: `[ "$1" = help ] && echo YDOTOOL_SOCKET && exit; echo "$* <$(</dev/stdin)>" >>"$PATH/calls"`,
};

function desktopWith(standIns) {
  const folder = tempFolder();
  for (const [name, script] of Object.entries(standIns)) {
    writeFileSync(join(folder, name), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  }
  const env = { PATH: folder, WAYLAND_DISPLAY: 'none' };
  const log = join(folder, 'calls');
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : []);
  return { env, screen: waylandScreen(env, runner), calls };
}

describe('a compositor without the wlroots protocols, played by stand-ins', () => {
  test('gives ydotool text on stdin, and releases keys in reverse', async () => {
    const { screen, calls } = desktopWith(STAND_INS);
    await screen.typeText('--help me\n', turn);
    await screen.pressKey('t', ['ctrl', 'shift'], turn);
    expect(calls()).toEqual(['type --file - <--help me>', 'key 28:1 28:0 <>', 'key 29:1 42:1 20:1 20:0 42:0 29:0 <>']);
  });

  test('sends nothing that ydotool would get wrong', async () => {
    const { screen, calls } = desktopWith(STAND_INS);
    await expect(screen.typeText(`${'a'.repeat(40)}ü`, turn)).rejects.toThrow('types only ASCII');
    await expect(screen.pressKey('é', [], turn)).rejects.toThrow('ydotool cannot press "é"');
    expect(calls()).toEqual([]);
  });

  test('does not use a ydotool from before 1.0', async () => {
    const { screen } = desktopWith({ ...STAND_INS, ydotool: 'echo "Usage: ydotool <cmd> <args>"' });
    await expect(screen.typeText('a', turn)).rejects.toThrow('install ydotool 1.0 or later');
  });

  test('says what cannot be done, and why', async () => {
    const { screen } = desktopWith(STAND_INS);
    expect((await screen.limitations(signal)).slice(0, 5)).toEqual([
      expect.stringMatching(/^Windows and monitors cannot be listed.*only sway is supported/),
      expect.stringMatching(/^The pointer cannot be moved.*only sway is supported/),
      expect.stringMatching(/^Keys go through ydotool/),
      expect.stringMatching(/^Screenshots cannot be taken: this compositor lacks/),
      expect.stringMatching(/needs wl-copy, which is not installed.* wl-clipboard$/),
    ]);
    await expect(screen.capture(undefined, 100, signal)).rejects.toThrow('Screenshots cannot be taken');
  });

  test('names the package for each missing program', async () => {
    const missing = (await waylandFindings(desktopWith({}).env, runner, signal)).filter(({ fix }) => fix);
    expect(missing.map(({ status, fix }) => `${status} ${fix.split(' ').at(-1)}`)).toEqual([
      'missing wtype',
      'missing grim',
      'missing wl-clipboard',
    ]);
  });
});
