// The files of src/ that tests import, bundled with their libraries, for a quick run. Node loads and runs these faster
// than the modules that Vitest makes, in which each use of an import is a getter. But they cannot be mocked.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { consoleAssets } from './console-assets.js';
import { precompiledSchema } from './precompiled-schema.js';
import { RAW_LOADERS, root } from './project.js';
import { isCurrent, sourceDigest, writeStamp } from './stamp.js';

/** Vitest leaves what is under node_modules to Node. */
const outdir = join(root, 'node_modules/.cache/sysgate-modules');

const sourcesIn = (text) => [...text.matchAll(/(?<=\.\.\/)src\/[\w/.-]+\.ts\b/g)].map(([path]) => path);
const bundleOf = (source) => join(outdir, source.replace(/^src\/(.*)\.ts$/, '$1.mjs'));

function importedByTests() {
  const tests = globSync('test/**/*.ts', { cwd: root, absolute: true });
  const sources = new Set(tests.flatMap((file) => sourcesIn(readFileSync(file, 'utf8'))));
  return [...sources].filter((source) => existsSync(join(root, source)));
}

async function compile() {
  const entryPoints = importedByTests();
  if (isCurrent(outdir) && entryPoints.map(bundleOf).every(existsSync)) return;
  const digest = sourceDigest();
  rmSync(outdir, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints,
    outbase: 'src',
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'error',
    loader: RAW_LOADERS,
    // For the libraries that are CommonJS.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    // The programs that src/ starts lie beside the built one. test/helpers/built-folder.ts says where that is.
    define: { 'import.meta.dirname': 'globalThis.builtFolder' },
    plugins: [consoleAssets, precompiledSchema],
  });
  writeStamp(outdir, digest);
}

let compiling;

/** A Vite plugin: what a test imports from src/ is the bundled file. */
export const bundledModules = {
  name: 'bundled-modules',
  enforce: 'pre',
  buildStart: () => (compiling ??= compile()),
  resolveId: (id) => sourcesIn(id).map(bundleOf)[0],
};
