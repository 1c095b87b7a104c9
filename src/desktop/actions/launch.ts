import type { Runner } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { identityOf } from '../../process/identity.ts';
import { runAndCollect } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { findApp, programPath } from '../apps.ts';
import type { NativeWindow } from '../screen.ts';
import type { Actions } from '../types.ts';
import { orRefusal } from '../view/absent.ts';
import { quote } from '../view/format.ts';
import { execArguments } from './exec-line.ts';
import { firstWindow } from './first-window.ts';
import type { Turn } from './turn.ts';

const START_MS = 40_000;
/** Where windows cannot be listed, the wait only shows whether the program keeps running. */
const UNLISTED_MS = 5000;

/** Qt, Firefox, and Chromium with Electron each look for one of these. They last as long as the process. */
const ACCESSIBILITY_ON = {
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: '1',
  GNOME_ACCESSIBILITY: '1',
  ACCESSIBILITY_ENABLED: '1',
};

/**
 * Prints the PID once the program has a session of its own and none of our pipes, so that it outlives the gateway.
 * The program and its arguments are only ever positional parameters.
 */
const DETACH = `echo "$(setsid --fork sh -c 'echo $$; exec "$@" </dev/null >/dev/null 2>&1' sh "$@")"`;

export async function launch(query: string, runner: Runner, turn: Turn): ReturnType<Actions['launch']> {
  const { screen, signal } = turn;
  const entry = await findApp(query, turn.env);
  const [name = '', ...args] = execArguments(entry);
  const env = { ...turn.env, PATH: programPath(turn.env), ...ACCESSIBILITY_ON };
  const program = findProgram(name, env.PATH);
  if (!program) throw new UserError(`${entry.file} runs ${quote(name)}, which is missing. Reinstall the application.`);

  // Some compositors do not list their windows.
  const windows = () => screen.windows(signal).catch((): NativeWindow[] => []);
  const before = await orRefusal(screen.windows(signal));
  const known = new Set(before instanceof UserError ? [] : before.map(({ id }) => id));
  turn.check();
  const argv = ['sh', '-c', DETACH, 'sh', program, ...args];
  const cwd = entry.folder ?? turn.env.HOME;
  const { stdout, stderr } = await runAndCollect(runner, { argv, env, cwd, timeoutSeconds: 10 }, signal);
  signal.throwIfAborted();
  const pid = Number(stdout);
  if (!pid) throw new UserError(`${entry.id} did not start: ${stderr.trim()} Check ${entry.file}.`);

  const opened = async () => (await windows()).filter(({ id }) => !known.has(id));
  const { window, remark } = await firstWindow(pid, opened, before instanceof UserError ? UNLISTED_MS : START_MS, turn);
  return { app: { id: entry.id, name: entry.name }, pid: identityOf(pid) ? pid : undefined, window, remark };
}
