import { readdirSync, readFileSync } from 'node:fs';

const LAUNCHER = 'sysgate-launcher\0';
const SERVICE_UNIT = /\/system\.slice\/sysgate(-worker-[^/\n]+)?\.service$/m;

function fileOf(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has ended.
  }
}

const isLauncher = (pid: string) => fileOf(pid, 'cmdline').startsWith(LAUNCHER);

/** The commands that the service runs on this machine, tasks or not, by program and PID. Arguments may be secret. */
export function runningCommands(): string[] {
  return readdirSync('/proc').flatMap((pid) => {
    if (!/^\d+$/.test(pid) || !SERVICE_UNIT.test(fileOf(pid, 'cgroup')) || isLauncher(pid)) return [];
    const parent = /^PPid:\s*(\d+)/m.exec(fileOf(pid, 'status'))?.[1];
    return parent && isLauncher(parent) ? `${fileOf(pid, 'comm').trim()} (PID ${pid})` : [];
  });
}
