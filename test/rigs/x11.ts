import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { removeFolder } from '../helpers/live-folder.ts';
import { hasProgram } from '../helpers/suites.ts';

const PROGRAMS = 'Xvfb dbus-daemon openbox dunst notify-send zenity kdialog xdotool xdg-open'.split(' ');
const PYTHON = '/usr/bin/python3';

export const x11Needs = {
  ...Object.fromEntries(PROGRAMS.map((name) => [name, hasProgram(name)])),
  'at-spi2-core': hasProgram('/usr/libexec/at-spi-bus-launcher'),
  'python3-pyatspi': spawnSync(PYTHON, ['-c', 'import pyatspi']).status === 0,
};

export const sessionScript = join(import.meta.dirname, 'x11-session.sh');

/** The variables that a process running `sessionScript` prints, once its desktop is up. */
export async function sessionEnvironment(child) {
  const env = {};
  for await (const line of createInterface({ input: child.stdout })) {
    if (line === 'ready') return env;
    const [, name, value] = /^(\w+)=(.*)$/.exec(line);
    env[name] = value;
  }
  throw new Error('The X11 session ended before it was ready.');
}

const eventually = (attempt) => vi.waitFor(attempt, { timeout: 45_000, interval: 50 });

/** What a person can see and do on a desktop. `run(argv)` runs a program in its session and gives the stdout. */
export function desktopControls(run) {
  const xdotool = async (...args) => (await run(['xdotool', ...args.map(String)])).replace(/\n$/, '');

  function controlsOf(id, pid, title) {
    /** `{ role, name, text, box: [x, y, width, height] }` for each visible widget. */
    const widgets = () =>
      eventually(async () => {
        const found = JSON.parse(await run([PYTHON, join(import.meta.dirname, 'x11-widgets.py'), String(pid)]));
        if (found.length === 0) throw new Error(`"${title}" has no widgets yet.`);
        return found;
      });
    /** Clicks a widget by name; `offset` is in pixels from its left edge. */
    async function click(name, offset = undefined) {
      const [x, y, width, height] = await eventually(async () => {
        const widget = (await widgets()).find((known) => known.name === name);
        if (!widget) throw new Error(`"${title}" has no widget named "${name}".`);
        return widget.box;
      });
      await xdotool('mousemove', x + (offset ?? Math.min(width >> 1, 40)), y + (height >> 1), 'click', 1);
    }
    return {
      ...{ id, pid, title, widgets, click },
      press: (...keys) => xdotool('key', ...keys),
      type: (text) => xdotool('type', '--delay', 30, '--', text),
      /** Resolves once the window has gone. */
      closed: () =>
        eventually(async () => {
          if (await xdotool('getwindowpid', id).catch(() => '')) throw new Error(`"${title}" is still open.`);
        }),
    };
  }

  return {
    run,
    /** Waits until the focused window's title holds `text`, and gives the means to read and answer it. */
    window: (text = '') =>
      eventually(async () => {
        // Not getactivewindow, which can name a closed window whose ID the next one has taken before it is shown.
        const id = await xdotool('getwindowfocus');
        const title = await xdotool('getwindowname', id);
        if (!title.includes(text)) throw new Error(`The focused window is "${title}", not "${text}".`);
        return controlsOf(id, Number(await xdotool('getwindowpid', id)), title);
      }),
    /** Every notification so far, newest first: `{ summary, body, message, appname, timeout }`. */
    async notifications() {
      await run(['dunstctl', 'close-all']);
      const [history] = JSON.parse(await run(['dunstctl', 'history'])).data;
      return history
        .map((entry) => Object.fromEntries(Object.entries(entry).map(([name, { data }]) => [name, data])))
        .sort((a, b) => b.id - a.id);
    },
  };
}

/** A private desktop, which ends with `stop()` or with this process. `spawn(argv)` starts an application on it. */
export async function startX11() {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-x11-'));
  const base = { PATH: process.env.PATH, HOME: join(folder, 'home'), XDG_RUNTIME_DIR: join(folder, 'run') };
  for (const path of [base.HOME, base.XDG_RUNTIME_DIR]) mkdirSync(path, { mode: 0o700 });
  const session = spawn('bash', [sessionScript], { env: base, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(session, 'exit');
  const env = await sessionEnvironment(session);
  const applications = [];

  const run = async ([program, ...args]) =>
    (await promisify(execFile)(program, args, { env: { ...base, ...env }, timeout: 30_000 })).stdout;

  return {
    env,
    ...desktopControls(run),
    spawn(argv, extraEnv = {}) {
      const options = { env: { ...base, ...env, ...extraEnv }, stdio: ['ignore', 'pipe', 'ignore'] };
      const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...argv], options);
      applications.push(child);
      return child;
    },
    async stop() {
      for (const child of applications) child.kill('SIGKILL');
      session.stdin.end();
      await ended;
      removeFolder(folder);
    },
  };
}
