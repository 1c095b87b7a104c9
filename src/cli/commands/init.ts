import { readFile, writeFile } from 'node:fs/promises';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import { packagedPath } from '../../support/package.ts';
import { print } from '../output.ts';

export async function init(file = 'sysgate.yaml'): Promise<void> {
  const starter = await readFile(packagedPath('config/starter.yaml'));
  try {
    await writeFile(file, starter, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw new UserError(`Cannot write ${file}: ${messageOf(error)}`);
    throw new UserError(`${file} already exists, and is left as it is. Name another file: sysgate init FILE`);
  }
  print(`Wrote ${file}. Edit it, then run "sysgate check ${file}" and "sysgate --config ${file}".`);
}
