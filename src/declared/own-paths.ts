import { isAbsolute } from 'node:path';
import type { Config, ScalarType } from '../config/types.ts';
import { UserError } from '../support/errors.ts';

const NAMES_A_FILE: readonly ScalarType[] = ['filename', 'path', 'file', 'directory', 'tmpFile', 'tmpDir'];

/** Keeps a parameter from handing a command one of the gateway's own files. A relative `path` starts at `cwd`. */
export async function refuseOwnFile(path: string, type: ScalarType, cwd: () => string, config: Config): Promise<void> {
  if (!NAMES_A_FILE.includes(type)) return;
  const { OwnFiles } = await import('../linux/files/own/list.ts');
  const own = new OwnFiles(config);
  const real = own.realPathOf(isAbsolute(path) ? path : `${cwd()}/${path}`);
  const objection = own.objection(real, 'read');
  if (objection) throw new UserError(`must name another file (${objection})`);
  if (type === 'tmpDir' && own.liesBelow(real)) {
    throw new UserError("must name another folder (it holds one of the gateway's own files)");
  }
}
