// Builds the Debian image that the systemd rig boots: `node test/rigs/systemd-image.js`, as root.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const SUITE = 'bookworm';
const script = join(import.meta.dirname, 'systemd-image.sh');
const packages = readFileSync(join(import.meta.dirname, 'image-packages.txt'), 'utf8').match(/^[a-z0-9]\S*/gm);
const key = createHash('sha256')
  .update([SUITE, ...packages.toSorted()].join(' '))
  .digest('hex');

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sysgate');
export const imageFolder = join(cacheFolder, `image-${key.slice(0, 12)}`);

export function debianMirror() {
  const query = ['indextargets', '--no-release-info', '--format', '$(REPO_URI)', `Release: ${SUITE}`];
  const [mirror] = execFileSync('apt-get', query, { encoding: 'utf8' }).split('\n');
  if (!mirror) throw new Error(`apt has no source for Debian ${SUITE} here. Add one, and run this again.`);
  return mirror;
}

function build() {
  if (process.getuid() !== 0) throw new Error('Building the image needs root.');
  mkdirSync(cacheFolder, { recursive: true });
  const isolated = ['unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const command = [...isolated, 'bash', script, imageFolder, SUITE, debianMirror(), ...packages];
  return spawnSync('flock', [`${imageFolder}.lock`, ...command], { stdio: 'inherit' }).status ?? 1;
}

if (process.argv[1] === import.meta.filename && !existsSync(imageFolder)) process.exitCode = build();
