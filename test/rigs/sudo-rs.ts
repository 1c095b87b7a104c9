import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasProgram } from '../helpers/suites.ts';
import { cacheFolder, debianMirror } from './systemd-image.js';

const archive = join(cacheFolder, 'sudo-rs.tar');

export const sudoRsNeeds = { patchelf: existsSync(archive) || hasProgram('patchelf') };

/** Makes sudo-rs the `sudo` of a booted workstation, as it is on Ubuntu 25.10. */
export async function useSudoRs(machine) {
  if (!existsSync(archive)) execFileSync('bash', [join(import.meta.dirname, 'sudo-rs.sh'), archive, debianMirror()]);
  await machine.must(['tar', '--extract', '--directory', '/'], { input: readFileSync(archive) });
  const version = await machine.must('sudo --version 2>&1');
  if (!version.startsWith('sudo-rs')) throw new Error(`sudo is still ${version}`);
}
