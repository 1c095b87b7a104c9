// KWin tells only its own scripts about windows. So each question is a small script, which KWin loads from a file and
// which answers by calling us on the session bus. Values enter it only as JSON.
import { randomBytes } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { privateFolder } from '../../linux/private-folder.ts';
import { UserError } from '../../support/errors.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import { ANSWER_MS, type SessionBus, type Target } from '../portal/bus.ts';
import type { Session } from '../wayland/programs.ts';

const SCRIPTING: Target = { destination: 'org.kde.KWin', path: '/Scripting', interface: 'org.kde.kwin.Scripting' };

/** KWin 6 renamed "client" to "window", and made `screens` a list. */
const COMMANDS = `
const isSix = Boolean(workspace.windowList);
const plain = ({ x, y, width, height }) =>
  ({ x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) });
// The frame has KWin's title bar and the buffer has the application's shadow, so what they share is the content.
function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}
const all = () => Array.from(isSix ? workspace.windowList() : workspace.clientList());
const idOf = (window) => String(window.internalId).replace(/[{}]/g, '');
const withId = (id) => all().find((window) => idOf(window) === id);
const isOnThisDesktop = (window) => window.onAllDesktops ||
  (isSix ? Array.from(window.desktops).includes(workspace.currentDesktop) : window.desktop === workspace.currentDesktop);
const commands = {
  monitors: () => isSix
    ? Array.from(workspace.screens).map((screen) => Object.assign({ name: screen.name }, plain(screen.geometry)))
    : Array.from({ length: workspace.numScreens }, (_, index) =>
        Object.assign({ name: 'Screen ' + index }, plain(workspace.clientArea(KWin.ScreenArea, index, 0)))),
  windows: () => all()
    .filter((window) => (window.normalWindow || window.dialog || window.utility) && !window.popupWindow)
    .sort((a, b) => a.stackingOrder - b.stackingOrder)
    .map((window) => ({
      id: idOf(window),
      title: window.caption,
      app: String(window.resourceClass),
      pid: window.pid > 0 ? window.pid : undefined,
      area: plain(window.clientGeometry || overlap(window.frameGeometry, window.bufferGeometry)),
      focused: window.active,
      minimized: window.minimized || !isOnThisDesktop(window),
    })),
  focus({ id }) {
    workspace[isSix ? 'activeWindow' : 'activeClient'] = withId(id);
  },
  close: ({ id }) => withId(id).closeWindow(),
  restore: ({ id }) => withId(id).setMaximize(false, false),
  adjust({ id, change }) {
    const frame = plain(withId(id).frameGeometry);
    for (const key in change) frame[key] += change[key];
    withId(id).frameGeometry = frame;
  },
};`;

export type Command = 'monitors' | 'windows' | 'focus' | 'close' | 'restore' | 'adjust';

/** The answer rides on a Ping, which every D-Bus connection acknowledges by itself. */
const scriptFor = (command: Command, argument: object, busName: string, token: string): string => `${COMMANDS}
let answer;
try {
  answer = { value: commands.${command}(${JSON.stringify(argument)}) };
} catch (error) {
  answer = { error: String(error) };
}
callDBus('${busName}', '/${token}', 'org.freedesktop.DBus.Peer', 'Ping', JSON.stringify(answer));`;

export async function askKwin<T>(
  bus: SessionBus,
  env: Session['env'],
  command: Command,
  argument: object,
  signal: AbortSignal,
): Promise<T> {
  const token = `sysgate_${randomBytes(12).toString('hex')}`;
  const folder = join(env.XDG_RUNTIME_DIR ?? '/tmp', `sysgate-kwin-${process.getuid?.()}`);
  const file = join(privateFolder(folder, 'Scripts for KWin cannot be kept'), `${token}.js`);
  let stopListening = () => {};
  const answered = new Promise<string>((resolve) => {
    stopListening = bus.listen(({ path, body }) => path === `/${token}` && resolve(String(body[0])));
  });
  try {
    await writeFile(file, scriptFor(command, argument, bus.name, token));
    await bus.call(SCRIPTING, 'loadScript', 'ss', file, token);
    // Not the script's own `run`: KWin can give two loaded scripts the same path.
    await bus.call(SCRIPTING, 'start');
    const json = await inTime(ANSWER_MS, unlessAborted(bus.whileOpen(answered), signal));
    const { value, error }: { value: T; error?: string } = json ? JSON.parse(json) : { error: 'it gave no answer' };
    if (error) throw new UserError(`KWin did not run the script "${command}": ${error}. Try again.`);
    return value;
  } finally {
    stopListening();
    await bus.call(SCRIPTING, 'unloadScript', 's', token).catch(() => {});
    await rm(file, { force: true });
  }
}
