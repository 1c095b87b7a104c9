// sysgate beside its peers: npm run bench [-- SECTION...]. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { printHeader } from './report.js';
import { SECTIONS } from './sections.js';

const DEADLINE_MS = 40 * 60_000;

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (!names.every((name) => Object.hasOwn(SECTIONS, name))) {
  console.error(`The sections are ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

const peers = join(import.meta.dirname, '../peers');
if (!existsSync(join(peers, 'node_modules')))
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: peers, stdio: ['ignore', 2, 2] });

setTimeout(() => {
  throw new Error('The benchmark ran past its deadline.');
}, DEADLINE_MS).unref();

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
printHeader();
for (const name of names) await SECTIONS[name]();
