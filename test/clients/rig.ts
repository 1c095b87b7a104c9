import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { startServer } from '../helpers/server.ts';

export const shippedText = (path) => readFileSync(join(projectRoot, path), 'utf8');

/** The address that the docs and examples use. No test may connect to it. */
export const DOCUMENTED_ORIGIN = 'http://localhost:8080';

/** The environment of a user who has installed sysgate, and whose home holds `files`. */
export function userEnvironment(files = {}) {
  const launcher = `#!/bin/sh\nexec setpriv --pdeathsig TERM '${process.execPath}' '${inject('program')}' "$@"\n`;
  const home = tempFolder({ 'bin/sysgate': launcher, ...files });
  return { HOME: home, XDG_STATE_HOME: join(home, 'state'), PATH: `${join(home, 'bin')}:${process.env.PATH}` };
}

export const desktopUser = () =>
  userEnvironment({ '.config/sysgate/desktop.yaml': shippedText('config/desktop.yaml') });

/** Serves `spec` over HTTP to one token, which is named "client". */
export async function serveWithToken(spec) {
  const token = randomBytes(32).toString('hex');
  const config = configFile({ ...spec, auth: { tokens: [{ name: 'client', tokenEnv: 'CLIENT_TOKEN' }] } });
  const { url } = await startServer(config, { env: { CLIENT_TOKEN: token } });
  return { token, config, url, origin: new URL(url).origin };
}

export const GREET = {
  name: 'Greet',
  description: 'Greet someone by name.',
  command: 'echo "Hello, "{{who}}',
  parameters: [{ name: 'who', validator: '^[A-Z]', maxLength: 40 }],
};
