// src/ as plain JavaScript, file by file, for a quick run of the tests. Node loads and runs these faster than the
// modules that Vitest makes, in which each use of an import is a getter. But they cannot be mocked.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { consoleAssets } from './console-assets.js';
import { RAW_LOADERS, root } from './project.js';
import { isCurrent, sourceDigest, writeStamp } from './stamp.js';

/** Vitest leaves what is under node_modules to Node. */
const outdir = join(root, 'node_modules/.cache/sysgate-modules');

const compiledName = (path) => path.replace(/\.ts$/, '.mjs');

const keepImports = {
  name: 'keep-imports',
  setup({ onResolve }) {
    onResolve({ filter: /\.ts$/ }, ({ kind, path }) => {
      if (kind !== 'entry-point') return { path: compiledName(path), external: true };
    });
  },
};

async function compile() {
  if (isCurrent(outdir)) return;
  const digest = sourceDigest();
  rmSync(outdir, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: ['src/**/*.ts'],
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'error',
    loader: RAW_LOADERS,
    // The programs that src/ starts lie beside the built one. test/helpers/built-folder.ts says where that is.
    define: { 'import.meta.dirname': 'globalThis.builtFolder' },
    plugins: [consoleAssets, keepImports],
  });
  writeStamp(outdir, digest);
}

let compiling;

/** A Vite plugin: what a test imports from src/ is the compiled file. */
export const plainModules = {
  name: 'plain-modules',
  enforce: 'pre',
  buildStart: () => (compiling ??= compile()),
  resolveId(id) {
    const [, path] = /^(?:\.\.\/)+src\/(.+\.ts)$/.exec(id) ?? [];
    return path && join(outdir, compiledName(path));
  },
};
