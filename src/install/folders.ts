import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { realPath } from '../config/paths.ts';
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import { UserError } from '../support/errors.ts';
import { isWithin } from '../support/paths.ts';
import { accountOf, GATEWAY_USER, SCRATCH_GROUP, SSH_FOLDER, STATE_FOLDER } from './layout.ts';
import type { Surroundings } from './needs.ts';
import { commandStep, type Step } from './steps.ts';
import { otherGatewayFolders } from './units/gateway.ts';
import type { WorkerPlan } from './units/worker.ts';

const userOf = ({ profile }: WorkerPlan) => profile.user ?? accountOf(profile.name);

const makeFolder = (path: string, mode: string, user: string, ...more: string[]) =>
  commandStep('install', '-d', '-m', mode, '-o', user, ...more, '--', path);

/** The scratch space belongs to the default profile, in whose worker the scratch tools run. */
function scratchSteps(tmpDir: string, owner: string): Step[] {
  const isInState = isWithin(STATE_FOLDER, tmpDir);
  if (isInState && realPath(tmpDir) !== realPath(STATE_FOLDER) + tmpDir.slice(STATE_FOLDER.length)) {
    throw new UserError(`The scratch space ${tmpDir} is behind a link, which a command may have made. Remove it.`);
  }
  const make = makeFolder(tmpDir, '2770', owner, '-g', SCRATCH_GROUP);
  if (existsSync(tmpDir)) return [];
  return isInState && !existsSync(STATE_FOLDER)
    ? [makeFolder(STATE_FOLDER, '700', GATEWAY_USER, '-g', GATEWAY_USER), make]
    : [make];
}

/** Makes the folders that the config names and that are missing, each for the user who is to write it. */
export function folderSteps(workers: readonly WorkerPlan[], surroundings: Surroundings): Step[] {
  const { tmpDir } = surroundings;
  const owners = new Map(otherGatewayFolders(surroundings).map((path) => [path, GATEWAY_USER]));
  for (const worker of workers) {
    // A name such as nginx.pid is most likely a file's.
    const folders = worker.paths.write.filter((path) => !extname(path) && path !== tmpDir && !owners.has(path));
    for (const path of folders) owners.set(path, userOf(worker));
  }
  const defaultWorker = workers.find(({ profile }) => profile.name === DEFAULT_PROFILE);
  const lacksSshFolder = surroundings.usesSsh && !existsSync(SSH_FOLDER);
  return [
    ...(lacksSshFolder ? [makeFolder(SSH_FOLDER, '750', 'root', '-g', GATEWAY_USER)] : []),
    ...(tmpDir && defaultWorker ? scratchSteps(tmpDir, userOf(defaultWorker)) : []),
    ...[...owners].filter(([path]) => !existsSync(path)).map(([path, user]) => makeFolder(path, '750', user)),
  ];
}
