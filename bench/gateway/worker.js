// Run by profiles.js inside the booted image, where it installs the service and times calls to its worker.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';

const CONFIG = '/etc/sysgate/sysgate.yaml';

if (!existsSync('/mnt/checkout/package.json') || existsSync(CONFIG)) {
  throw new Error('This installs a service, so it runs only in the booted image: npm run bench -- profiles');
}
for (const name of ['package.json', 'dist', 'config', 'docs', 'libexec', 'systemd']) {
  cpSync(`/mnt/checkout/${name}`, `/opt/sysgate/${name}`, { recursive: true });
}
mkdirSync('/etc/sysgate');
writeFileSync(CONFIG, 'spec: { auth: none, tools: [] }');
execFileSync(process.execPath, ['/opt/sysgate/dist/sysgate.js', 'install']);
// Only now, since the work counts the machine's users.
const { compare, FREE_CONFIG } = await import('./profiles.js');
writeFileSync(CONFIG, FREE_CONFIG);
// Any gateway that serves the installed config uses its workers.
await compare('in a worker', CONFIG, 500);
