import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, inject } from 'vitest';
import { hashToken } from '../../../src/support/token-hash.ts';
import { configFile, projectRoot, tempFolder } from '../../helpers/files.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { startAnyServer } from '../../helpers/quick.ts';

export const shippedText = (path) => readFileSync(join(projectRoot, path), 'utf8');

/** The address that the docs and examples use. No test may connect to it. */
export const DOCUMENTED_ORIGIN = 'http://localhost:8080';

/** The path of a package's program. It goes to npm's cache, not to node_modules, so only its tests pay for the download. */
export function fromNpm(name, program) {
  const args = ['exec', '--yes', '--prefer-offline', `--package=${name}`, '--call', `command -v ${program}`];
  return spawnSync('npm', args, { cwd: tmpdir(), encoding: 'utf8', timeout: 300_000 }).stdout?.trim();
}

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
  const config = configFile({ ...spec, auth: { tokens: [{ name: 'client', sha256: hashToken(token) }] } });
  const { url } = await startAnyServer(config);
  return { token, config, url, origin: new URL(url).origin };
}

/** One server for all the tests of a file. The object is filled in before the first of them. */
export function sharedServer(spec, options = {}) {
  const server = {};
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'sysgate-test-'));
    const config = join(folder, 'sysgate.yaml');
    writeFileSync(config, JSON.stringify({ spec: { stateDir: 'state', ...spec } }));
    Object.assign(server, { config }, await startAnyServer(config, options));
    return () => server.stop().finally(() => removeFolder(folder));
  });
  return server;
}

export const GREET = {
  name: 'Greet',
  description: 'Greet someone by name.',
  command: 'echo "Hello, "{{who}}',
  parameters: [{ name: 'who', validator: '^[A-Z]', maxLength: 40 }],
};
