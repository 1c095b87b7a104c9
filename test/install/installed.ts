import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Agent, fetch } from 'undici';
import { parse, stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { blocks } from './page.ts';

export const CONFIG = '/etc/sysgate/sysgate.yaml';

/** Puts this run's build in /root as a package, which saves the build that `npm pack` would make. */
export function packBuild({ must, checkout, program }) {
  const files = manifest.files.filter((name) => name !== 'dist').join(' ');
  return must(`cd /root; mkdir package; cp -r ${dirname(program)} package/dist; rm -rf package/dist/state
    (cd ${checkout}; cp -r package.json ${files} /root/package); tar -czf sysgate-0.tgz package; rm -r package`);
}

/** Follows "Install" in `machine`, a workstation rig, and gives what that printed. */
export const installPackage = ({ must }) =>
  must(`cd /root\n${blocks('Install')}`, { env: { npm_config_offline: 'true' } }).catch(async (error) => {
    throw new Error(`${error.message}\n${await must("journalctl -u 'sysgate*' -n 40 || true")}`);
  });

/** A client on the service's socket, in the place of the proxy. It has no session, so it outlasts restarts. */
export async function connectToService({ cgroup, must }) {
  const [init] = readFileSync(join(cgroup, 'payload/init.scope/cgroup.procs'), 'utf8').split('\n');
  const dispatcher = new Agent({ connect: { socketPath: `/proc/${init}/root/run/sysgate/mcp.sock` }, pipelining: 0 });
  const client = new Client({ name: 'install-test', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), {
      fetch: (url, options) => fetch(url, { ...options, dispatcher }),
      requestInit: { headers: { 'X-Remote-User': 'ops' } },
    }),
  );

  async function call(name, args = {}, options = undefined) {
    const { content } = await client.callTool({ name, arguments: args }, options);
    return content.map(({ text }) => text).join('\n');
  }

  /** Lets `change` edit the config's `spec` in place. */
  async function edit(change) {
    const config = parse(await must(['cat', CONFIG]));
    change(config.spec);
    await must(`cat > ${CONFIG}`, { input: stringify(config) });
  }

  return { client, call, edit };
}
