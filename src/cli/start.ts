#!/usr/bin/env node
// Runs the bundled program and its libraries with V8's code cache, which saves a third of the start. Node 20 has no
// cache of its own.
import { createRequire } from 'node:module';
import { StartFlags } from './start-flags.ts';

// Importing a built-in module would load all of its lazy parts.
const load = createRequire(import.meta.url);
const { existsSync, readdirSync, readFileSync, writeFileSync } = load('node:fs') as typeof import('node:fs');
const { setFlagsFromString } = load('node:v8') as typeof import('node:v8');
const { Script } = load('node:vm') as typeof import('node:vm');

const flags = new StartFlags(setFlagsFromString);
const isBuildingCache = Boolean(process.env.SYSGATE_BUILD_CACHE);
const modules = new Map<string, { exports: unknown }>();

function runBundle(name: string): { exports: unknown } {
  const filename = `${import.meta.dirname}/${name}`;
  const cacheFile = filename.replace(/cjs$/, 'cache');
  // V8 ignores a cache that another version wrote.
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  // The build writes only ASCII. Read as Latin-1, a long text stays outside the heap, where no collection copies it.
  const source = readFileSync(filename, 'latin1');
  const script = flags.aside(() => new Script(source, { filename, cachedData }));
  // The build serves once with this set, so that the cache holds the functions that a start runs.
  if (isBuildingCache) process.on('exit', () => flags.aside(() => writeFileSync(cacheFile, script.createCachedData())));
  const module = { exports: {} };
  script.runInThisContext()(requireModule, module, import.meta.dirname, import.meta.url);
  return module;
}

function requireModule(name: string): unknown {
  if (!name.startsWith('libraries/')) return flags.aside(() => load(name));
  const module = modules.get(name) ?? runBundle(name);
  modules.set(name, module);
  return module.exports;
}

if (isBuildingCache) for (const file of readdirSync('libraries')) requireModule(`libraries/${file}`);
runBundle('program.cjs');
