// The servers that a model is tried with. Each runs inside the throw-away machine, and the client outside it.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'yaml';
import { startNginx, tokenOf } from '../../test/rigs/replicas.js';

export const EXAMPLES = join(import.meta.dirname, '../../examples/mcphost');
export const CONFIG = '/root/sysgate.yaml';
const SOCKET = '/run/sysgate.sock';
const SHELL_SERVER = 'bench/peers/node_modules/mcp-server-commands/build/index.js';
/** Follows the shipped prompt. It stands for what sysgate's tool list tells a model. */
const SHELL_ADVICE =
  'The machine is Debian with systemd, and you are root. Every tool call has the name sysgate__run_command, and a whole ' +
  'shell command line as its "command", such as "ss -ltnp", "du -ah /var | sort -rh | head" or "systemctl status ssh".';

/** What an admin would add to the shipped config for these jobs. */
const OWN_TOOLS = [
  { name: 'Backup', description: 'Run the backup.', command: ['/usr/local/bin/backup'], async: true },
  {
    name: 'AccessReport',
    description: 'Print the access report.',
    command: ['/usr/local/bin/access-report'],
    readOnly: true,
  },
];

function configFor({ config, overHttp }) {
  const { spec } = parse(readFileSync(config, 'utf8'));
  const { tools: listed, ...systemd } = spec.builtins.systemd;
  const sha256 = createHash('sha256').update(tokenOf('lead')).digest('hex');
  return {
    ...spec,
    tools: OWN_TOOLS,
    builtins: {
      systemd: { ...systemd, tools: listed && [...listed, 'service_control'], control: true, confirm: 'changes' },
    },
    ...(overHttp && { listenAddr: `unix:${SOCKET}`, auth: { tokens: [{ name: 'model', sha256 }] } }),
  };
}

/** The clients' configs start `sysgate`. This one on their PATH starts `argv` inside the machine instead. */
function writeStarter(folder, machine, argv, rest = '') {
  const { command, args } = machine.command(argv);
  const words = [command, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(join(folder, 'sysgate'), `#!/bin/sh\nexec ${words.join(' ')} ${rest}\n`, { mode: 0o755 });
}

async function behindNginx(folder, machine) {
  const { command, args } = machine.command([machine.node, machine.program, '--config', CONFIG]);
  // It ends with the machine.
  const gateway = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  await new Promise((resolve, reject) => {
    gateway.on('exit', () => reject(new Error('sysgate did not start.')));
    createInterface({ input: gateway.stderr }).on('line', (line) => line.includes('Listening') && resolve());
  });
  const upstream = { address: `unix:${machine.fromOutside(SOCKET)}` };
  const nginx = await startNginx(folder, [upstream, upstream]);
  return { env: { SYSGATE_URL: `${nginx.origin}/mcp`, SYSGATE_TOKEN: tokenOf('lead') }, stop: nginx.stop };
}

/** Gives what the client needs for this server: variables, and a system prompt in place of the shipped one. */
export async function prepareServer(options, machine, folder) {
  if (options.server === 'shell') {
    writeStarter(folder, machine, [machine.node, join(machine.checkout, SHELL_SERVER)]);
    const prompt = join(folder, 'prompt.txt');
    writeFileSync(prompt, `${readFileSync(join(EXAMPLES, 'systemprompt.txt'), 'utf8')}${SHELL_ADVICE}`);
    return { prompt: options.prompt || prompt };
  }
  await machine.exec(`cat >${CONFIG}`, { input: JSON.stringify({ spec: configFor(options) }) });
  if (options.overHttp) return { ...(await behindNginx(folder, machine)), prompt: options.prompt };
  writeStarter(folder, machine, [machine.node, machine.program], '"$@"');
  return { env: { SYSGATE_CONFIG: CONFIG }, prompt: options.prompt };
}
