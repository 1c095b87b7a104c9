// Opens the MCP Inspector on this gateway, over stdio. Arguments go to sysgate; those after `--` to the Inspector.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './project.js';

const INSPECTOR = '@modelcontextprotocol/inspector@2.12.0';

const words = process.argv.slice(2);
const split = words.includes('--') ? words.indexOf('--') : words.length;
const args = [join(root, 'dist/sysgate.js'), ...words.slice(0, split), '--transport', 'stdio'];

// The server is named in a file, because the Inspector has its own --config and --transport.
const folder = mkdtempSync(join(tmpdir(), 'sysgate-inspect-'));
const file = join(folder, 'servers.json');
writeFileSync(
  file,
  JSON.stringify({ mcpServers: { sysgate: { command: process.execPath, args, cwd: process.cwd() } } }),
);
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));

const inspector = spawn(
  'npm',
  ['exec', '--yes', `--package=${INSPECTOR}`, '--', 'mcp-inspector', ...words.slice(split + 1), '--config', file],
  { stdio: 'inherit' },
);
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => inspector.kill(signal));
inspector.on('exit', (code) => {
  process.exitCode = code ?? 1;
});
