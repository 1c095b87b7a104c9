import { join } from 'node:path';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';

/** A gateway whose scratch space is `root`, a folder beside its config in `top`. */
export async function openScratch(files = {}, spec = {}) {
  const config = configFile({ tmpDir: 'scratch', stateDir: 'state', ...spec }, files);
  const { call } = await openGateway(config);
  const top = join(config, '..');
  const textOf = (isError) => async (name, args, context) => {
    const result = await call(name, args, context);
    if (result.isError !== isError) throw new Error(`${name} ${isError ? 'succeeded' : 'failed'}: ${result.text}`);
    return result.text;
  };
  return { top, root: join(top, 'scratch'), call, ok: textOf(false), refused: textOf(true) };
}
