// The portal's proof that the user has allowed remote control. It works once, and each session gives the next.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Session } from '../wayland/programs.ts';

/** The portal refuses a whole request whose token is not a UUID. */
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Beside the state folders and not in one, since consent is the user's whichever config runs. */
const fileOf = (env: Session['env']): string =>
  join(env.XDG_STATE_HOME ?? join(env.HOME ?? '/', '.local/state'), 'sysgate/portal-token');

export async function readRestoreToken(env: Session['env']): Promise<string | undefined> {
  const token = (await readFile(fileOf(env), 'utf8').catch(() => '')).trim();
  return UUID.test(token) ? token : undefined;
}

/** With no token, forgets the one that was kept. Where it cannot be saved, the user is only asked again. */
export async function keepRestoreToken(env: Session['env'], token: unknown): Promise<void> {
  const file = fileOf(env);
  try {
    if (typeof token !== 'string') return await rm(file, { force: true });
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, token, { mode: 0o600 });
  } catch {}
}
