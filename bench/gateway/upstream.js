// Other MCP servers behind the gateway: a call beside mcp-proxy's, and what idle servers add to a start.
import { join } from 'node:path';
import { interleaved, latencies, startTime } from './measure.js';
import { printRow, ratio } from './report.js';
import { proxyFor, sysgate, WORK_TOOLS, writeConfig } from './servers.js';

const SERVER = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const IDLE_SERVERS = 10;

function configWith(count) {
  const entry = (_, number) => `    s${number}: { command: "${process.execPath}", args: ["${SERVER}"] }\n`;
  const servers = count > 0 ? `  mcpServers:\n${Array.from({ length: count }, entry).join('')}` : '';
  return writeConfig(`servers-${count}.yaml`, `spec:\n  tools:\n${WORK_TOOLS}${servers}`);
}

function echoing(name, client) {
  async function call() {
    const { content } = await client.ask('tools/call', { name, arguments: { message: 'hi' } });
    if (content[0].text !== 'Echo: hi') throw new Error(`Wrong answer: ${JSON.stringify(content)}`);
  }
  return { ...client, call };
}

/** Has a gateway keep every server's lists, so that later ones find their servers idle. */
async function listOnce(config) {
  const client = await sysgate.stdio(config);
  const listed = async () => (await client.ask('tools/list')).tools.filter(({ name }) => name.endsWith('__echo'));
  while ((await listed()).length < IDLE_SERVERS) await new Promise((resolve) => setTimeout(resolve, 200));
  await client.close();
}

export async function servers() {
  const clients = {
    sysgate: echoing('s0__echo', await sysgate.HTTP(configWith(1))),
    'mcp-proxy': echoing('echo', await proxyFor(SERVER)),
  };
  await interleaved(clients, 1, (client) => latencies(client, undefined, 1000));
  const times = await interleaved(clients, 20, (client) => latencies(client, undefined, 30));
  printRow('median call, HTTP to a stdio server', 'ms', times, ratio(times));
  for (const client of Object.values(clients)) await client.close();

  const [idle, none] = [configWith(IDLE_SERVERS), configWith(0)];
  await listOnce(idle);
  const starters = { sysgate: () => sysgate.stdio(idle), 'no servers': () => sysgate.stdio(none) };
  const starts = await interleaved(starters, 15, startTime);
  const added = [starts.sysgate - starts['no servers'], ' ms more'];
  printRow(`start to first \`tools/list\`, ${IDLE_SERVERS} idle servers`, 'ms', starts, added);
}
