import { findProgram } from '../process/environment.ts';

const INSTALLERS = { 'apt-get': 'apt-get install', dnf: 'dnf install', pacman: 'pacman -S', zypper: 'zypper install' };

type Manager = keyof typeof INSTALLERS;

/** The command that installs a package here. `elsewhere` has its name where that differs from Debian's. */
export function installCommand(debianName: string, elsewhere: Partial<Record<Manager, string>> = {}): string {
  const manager = (Object.keys(INSTALLERS) as Manager[]).find((name) => findProgram(name));
  return manager
    ? `sudo ${INSTALLERS[manager]} ${elsewhere[manager] ?? debianName}`
    : `install the package ${debianName}`;
}
