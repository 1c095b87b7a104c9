import { readFileSync, statSync } from 'node:fs';

export const BOOT_ID = '/proc/sys/kernel/random/boot_id';

let bootId: string | undefined;

function thisBoot(): string {
  try {
    bootId ??= readFileSync(BOOT_ID, 'utf8').trim();
  } catch {
    // systemd's ProcSubset=pid hides it. The start time alone still tells processes apart.
    bootId = 'unknown';
  }
  return bootId;
}

/** Names a live process in a way that no other will ever share, as a PID alone does not. */
export function identityOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : `${pid}_${fields[18]}_${thisBoot()}`;
  } catch {
    return undefined;
  }
}

export const ownIdentity = (): string => identityOf(process.pid) ?? String(process.pid);

export function isFromEarlierBoot(identity: string): boolean {
  const boots = [identity.split('_')[2], thisBoot()];
  return boots[0] !== boots[1] && !boots.includes('unknown');
}

/** A container has a boot ID of its own, but a sandbox inside it that mounts a new /proc shows the host's. */
function seesBoot(pid: number, boot: string | undefined): boolean {
  try {
    return readFileSync(`/proc/${pid}/root${BOOT_ID}`, 'utf8').trim() === boot;
  } catch {
    // A process with more capabilities than this one cannot be looked into. Its PID, start time and user must do.
    return statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === process.geteuid?.();
  }
}

export function isAlive(identity: string): boolean {
  const [pid, startTime, boot] = identity.split('_');
  if (!identityOf(Number(pid))?.startsWith(`${pid}_${startTime}_`)) return false;
  return !isFromEarlierBoot(identity) || seesBoot(Number(pid), boot);
}
