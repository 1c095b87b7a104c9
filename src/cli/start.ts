#!/usr/bin/env node
// Runs the bundled program with V8's code cache, which saves a third of the start. Node 20 has no cache of its own.
import { createRequire } from 'node:module';

// Importing a built-in module would load all of its lazy parts.
const load = createRequire(import.meta.url);
const { existsSync, readFileSync, writeFileSync } = load('node:fs') as typeof import('node:fs');
const { Script } = load('node:vm') as typeof import('node:vm');

const filename = `${import.meta.dirname}/program.cjs`;
const cacheFile = `${import.meta.dirname}/program.cache`;

// V8 ignores a cache that another version wrote.
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
// The build writes only ASCII. Read as Latin-1, a text this long stays outside the heap, where no collection copies it.
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
// The build serves once with this set, so that the cache holds the functions that a start runs.
if (process.env.SYSGATE_BUILD_CACHE) process.on('exit', () => writeFileSync(cacheFile, script.createCachedData()));
script.runInThisContext()(load, import.meta.dirname, import.meta.url);
