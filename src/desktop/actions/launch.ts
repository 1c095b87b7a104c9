import { fileURLToPath } from 'node:url';
import type { Runner } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { identityOf } from '../../process/identity.ts';
import { runAndCollect } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { withAccessibility } from '../accessibility-env.ts';
import { type DesktopEntry, findApp, programPath } from '../apps.ts';
import type { NativeWindow } from '../screen.ts';
import type { Actions } from '../types.ts';
import { orRefusal } from '../view/absent.ts';
import { quote } from '../view/format.ts';
import { execArguments } from './exec-line.ts';
import { firstWindow } from './first-window.ts';
import { existingPath } from './paths.ts';
import type { Turn } from './turn.ts';

const START_MS = 40_000;
/** Where windows cannot be listed, the wait only shows whether the program keeps running. */
const UNLISTED_MS = 5000;

/**
 * Prints the PID once the program has a session of its own and none of our pipes, so that it outlives the gateway.
 * The program and its arguments are only ever positional parameters.
 */
const DETACH = `echo "$(setsid --fork sh -c 'echo $$; exec "$@" </dev/null >/dev/null 2>&1' sh "$@")"`;

/** An absolute path or a URL, so that no program takes it for an option. */
function targetOf(open: string, { env }: Turn): string {
  if (/\p{Cc}/u.test(open)) throw new UserError('open holds a control character. Give a path or a URL.');
  if (!URL.canParse(open)) return existingPath(open, env);
  const url = new URL(open);
  const isLocalFile = url.protocol === 'file:' && !url.host && !url.hash && !url.search;
  return isLocalFile ? existingPath(decodedPath(url), env) : url.href;
}

function decodedPath(url: URL): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw new UserError(`${quote(url.href)} names no file. Give the file's path.`);
  }
}

/** A window's class is usually a part of its application's ID or command, or holds its name. */
const isOf = ({ id, name, exec }: DesktopEntry, { app }: NativeWindow): boolean =>
  lettersOf(app) !== '' && (lettersOf(id + exec).includes(lettersOf(app)) || lettersOf(app).includes(lettersOf(name)));

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export async function launch(
  query: string,
  open: string | undefined,
  runner: Runner,
  turn: Turn,
): ReturnType<Actions['launch']> {
  const { screen, signal } = turn;
  const entry = await findApp(query, turn.env);
  const [name = '', ...args] = execArguments(entry, open && targetOf(open, turn));
  const env = { ...withAccessibility(turn.env), PATH: programPath(turn.env) };
  const program = findProgram(name, env.PATH);
  if (!program) throw new UserError(`${entry.file} runs ${quote(name)}, which is missing. Reinstall the application.`);

  // Some compositors do not list their windows.
  const windows = () => screen.windows(signal).catch((): NativeWindow[] => []);
  const before = await orRefusal(screen.windows(signal));
  const titles = new Map(before instanceof UserError ? [] : before.map(({ id, title }) => [id, title]));
  turn.check();
  const argv = ['sh', '-c', DETACH, 'sh', program, ...args];
  const cwd = entry.folder ?? turn.env.HOME;
  const { stdout, stderr } = await runAndCollect(runner, { argv, env, cwd, timeoutSeconds: 10 }, signal);
  signal.throwIfAborted();
  const pid = Number(stdout);
  if (!pid) throw new UserError(`${entry.id} did not start: ${stderr.trim()} Check ${entry.file}.`);

  async function opened(): Promise<NativeWindow[]> {
    const now = await windows();
    const added = now.filter(({ id }) => !titles.has(id));
    const wasHandedOver = open && added.length === 0 && !identityOf(pid);
    // An application that was already running may show the file in a window that it had.
    return wasHandedOver
      ? now.filter((window) => window.title !== titles.get(window.id) && isOf(entry, window))
      : added;
  }
  const { window, remark } = await firstWindow(pid, opened, before instanceof UserError ? UNLISTED_MS : START_MS, turn);
  return { app: { id: entry.id, name: entry.name }, pid: identityOf(pid) ? pid : undefined, window, remark };
}
