import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../config/paths.ts';
import { findProgram } from '../process/environment.ts';
import { digestOf } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { changeableByOthers, closedToOthers } from './ownership.ts';
import { word } from './units/text.ts';

/** This sysgate, as units start it. */
export interface Program {
  readonly command: string;
  /** Differs after an upgrade. */
  readonly digest: string;
}

const FIX = 'As root, install Node in /usr or /usr/local, and sysgate with "npm install --global FILE.tgz".';

const isOnPath = (name: string, file: string) => realPath(findProgram(name) ?? '/') === realPath(file);

/** Throws unless the service's users can run this program, and only root can change it. */
export function ownProgram(): Program {
  const script = join(import.meta.dirname, 'sysgate.js');
  for (const file of [process.execPath, script]) {
    const closed = closedToOthers(file);
    if (closed) throw new UserError(`The service's users could not run ${file}: ${closed} is closed to them. ${FIX}`);
    const changeable = changeableByOthers(file);
    if (changeable) {
      throw new UserError(`Root would run ${file}, but others than root can change ${changeable}. ${FIX}`);
    }
  }
  // A plain name goes on working when Node or the package moves.
  const isPlain = isOnPath('node', process.execPath) && isOnPath('sysgate', script);
  return {
    command: isPlain ? 'sysgate' : [process.execPath, script].map(word).join(' '),
    digest: digestOf(readFileSync(join(import.meta.dirname, 'program.cjs'), 'utf8')),
  };
}
