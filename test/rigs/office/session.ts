import { spawnSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inject } from 'vitest';
import { hasProgram } from '../../helpers/suites.ts';
import { desktopConfig, operatorOf } from '../apps/operator.ts';
import { startX11, x11Needs } from '../x11.ts';
import { startOffice } from './index.js';

/** What the rig needs, and these programs. */
export const officeNeeds = (...programs) => ({
  ...x11Needs,
  ...Object.fromEntries(['firefox-esr', 'openssl', 'ip', ...programs].map((name) => [name, hasProgram(name)])),
  'the right to make namespaces': spawnSync('unshare', ['--net', '--mount', 'true']).status === 0,
});

/** An X11 desktop, and a client of a gateway that launches applications with no network but the rig's web server. */
export async function startOfficeSession() {
  const desktop = await startX11();
  const office = await startOffice(desktop.env.HOME);
  const config = desktopConfig(desktop.env);
  const gateway = [process.execPath, inject('program'), '--config', config, '--transport', 'stdio'];
  const [command, ...args] = office.inside(gateway);
  const client = new Client({ name: 'sysgate-test', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command, args, env: desktop.env, stderr: 'ignore' }));
  async function stop() {
    await client.close();
    await office.stop();
    await desktop.stop();
  }
  return { ...operatorOf(client), desktop, office, config, home: desktop.env.HOME, stop };
}
