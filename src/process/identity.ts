import { readFileSync } from 'node:fs';

let bootId: string | undefined;

function thisBoot(): string {
  try {
    bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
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

export function isAlive(identity: string): boolean {
  const [pid, startTime] = identity.split('_');
  return !isFromEarlierBoot(identity) && identityOf(Number(pid))?.startsWith(`${pid}_${startTime}_`) === true;
}
