import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loadConfig } from '../config/load.ts';
import type { LoadedConfig } from '../config/types.ts';
import { packagedPath } from '../support/package.ts';
import type { Flags } from './flags.ts';

/** As the units in systemd/ have them. */
const SERVICE = { config: '/etc/sysgate/sysgate.yaml', stateDir: '/var/lib/sysgate' };

function installedConfig({ XDG_CONFIG_HOME, HOME = '/' }: NodeJS.ProcessEnv): string | undefined {
  const ofUser = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'sysgate/sysgate.yaml');
  return [ofUser, SERVICE.config].find((file) => existsSync(file));
}

/** The config of the server on this machine. Where serving would fall back on the packaged one, that is the service's. */
export function loadServerConfig(flags: Flags, env = process.env): LoadedConfig {
  const usual = loadConfig(flags, env);
  const isNamed = flags.config !== undefined || Boolean(env.SYSGATE_CONFIG);
  const isFallback = !isNamed && usual.config?.file === packagedPath('config/default.yaml');
  const file = isFallback ? installedConfig(env) : usual.config?.file;
  if (file && resolve(file) === SERVICE.config && existsSync(SERVICE.stateDir)) {
    // systemd tells the service its state folder in this variable.
    return loadConfig({ ...flags, config: file }, { STATE_DIRECTORY: SERVICE.stateDir, ...env });
  }
  return isFallback && file ? loadConfig({ ...flags, config: file }, env) : usual;
}
