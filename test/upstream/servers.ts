import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';

export const official = (name, root = projectRoot) =>
  join(root, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** An entry for scripted-server.js, and what that server has been through. `tools` are listed beside its own. */
export function scripted({ env = {}, ...settings } = {}, tools = []) {
  const folder = tempFolder();
  const [journal, toolsFile] = [join(folder, 'journal'), join(folder, 'tools.json')];
  const setTools = (list) => writeFileSync(toolsFile, JSON.stringify(list));
  setTools(tools);
  const lines = () => (existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n').map(JSON.parse) : []);
  return {
    entry: {
      command: process.execPath,
      args: [join(import.meta.dirname, 'scripted-server.js')],
      env: { JOURNAL: journal, TOOLS_FILE: toolsFile, ...env },
      ...settings,
    },
    setTools,
    received: (method) => lines().filter((line) => line.method === method),
    pids: () => [...new Set(lines().map(({ pid }) => pid))],
  };
}

/** A gateway in this process, once its servers have been listed. */
export async function gatewayFor(mcpServers, spec = {}, files = {}) {
  const opened = await openGateway(configFile({ mcpServers, ...spec }, files));
  await opened.servers.listing;
  return opened;
}

export const textOf = ({ content }) => content.map(({ text }) => text).join('\n');
