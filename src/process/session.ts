// Ends everything that a launcher started. The launcher does the same by itself when its lifeline closes, but bash
// reads /proc slowly, and each launcher would read all of it. Here one reading serves every session that is ending.
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** The pauses between TERM and KILL: 2 s in all. */
const GRACE_MS = [10, 40, 150, 300, 500, 1000];
const KILL_ATTEMPTS = 20;
const KILL_PAUSE_MS = 20;

type GroupsBySession = Map<number, Set<number>>;

function readProcessTable(): GroupsBySession {
  const sessions: GroupsBySession = new Map();
  for (const name of readdirSync('/proc').filter((entry) => /^\d/.test(entry))) {
    try {
      const stat = readFileSync(`/proc/${name}/stat`, 'utf8');
      const [state, , group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 4);
      if (state === 'Z' || group === session) continue;
      sessions.set(Number(session), (sessions.get(Number(session)) ?? new Set<number>()).add(Number(group)));
    } catch {
      // It has just ended.
    }
  }
  return sessions;
}

let nextReading: Promise<GroupsBySession> | undefined;

/** The process groups in a session, apart from its leader's own. */
async function groupsIn(session: number): Promise<number[]> {
  nextReading ??= nextTurn().then(() => {
    nextReading = undefined;
    return readProcessTable();
  });
  return [...((await nextReading).get(session) ?? [])];
}

/** Whether anything runs in a session, apart from its leader's own group. */
export const hasProcesses = async (session: number): Promise<boolean> => (await groupsIn(session)).length > 0;

/** Whether any group took the signal. */
async function signalSession(session: number, signal: NodeJS.Signals | 0): Promise<boolean> {
  const reached = (await groupsIn(session)).filter((group) => {
    try {
      return process.kill(-group, signal);
    } catch {
      return false;
    }
  });
  return reached.length > 0;
}

/** Sends TERM, then KILL, until only the leader's own group is left. */
export async function emptySession(session: number): Promise<void> {
  if (!(await signalSession(session, 'SIGTERM'))) return;
  for (const pause of GRACE_MS) {
    await sleep(pause);
    if (!(await signalSession(session, 0))) return;
  }
  for (let attempt = 0; attempt < KILL_ATTEMPTS && (await signalSession(session, 'SIGKILL')); attempt++) {
    await sleep(KILL_PAUSE_MS);
  }
}
