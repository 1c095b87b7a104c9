// Bundles src/ into dist/, or into the folder named by the first argument.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { consoleAssets } from './console-assets.js';
import { noticesFor } from './notices.js';
import { precompiledSchema } from './precompiled-schema.js';
import { RAW_LOADERS, root } from './project.js';
import { libraryBuilds, separateLibraries } from './separate-libraries.js';
import { sourceDigest, writeStamp } from './stamp.js';

const outdir = resolve(process.argv[2] ?? join(root, 'dist'));
const digest = sourceDigest();
const common = {
  absWorkingDir: root,
  bundle: true,
  metafile: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  loader: RAW_LOADERS,
};

/** Each of these bundles is one function, for src/cli/start.ts to call. */
const compact = {
  ...common,
  format: 'cjs',
  // Less to hold in memory. Names stay, for readable stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__url' },
  banner: { js: '(function (require, module, __dirname, __url) {' },
  footer: { js: '})' },
};

/** A module's body runs when it is first imported. */
const buildProgram = () =>
  build({
    ...compact,
    entryPoints: ['src/cli/main.ts'],
    outfile: join(outdir, 'program.cjs'),
    alias: {
      // yaml's Node build looks up LOG_TOKENS in the environment for each token, and if it is set prints them on stdout.
      yaml: './node_modules/yaml/browser/index.js',
      // fdir's other build loads picomatch from any node_modules above the program, and not from the bundle.
      fdir: './node_modules/fdir/dist/index.cjs',
    },
    banner: { js: `${compact.banner.js} "use strict";` },
    // "sysgate install" notices an upgrade by this file, so it must change even where only a library did.
    footer: { js: `}) // ${digest}` },
    plugins: [precompiledSchema, consoleAssets, separateLibraries],
  });

const buildLibraries = () => libraryBuilds(outdir).map((library) => build({ ...compact, ...library }));

/** Apart from the other entries, with which it would share a second file to load. */
const buildStart = () =>
  build({ ...common, entryPoints: ['src/cli/start.ts'], outfile: join(outdir, 'sysgate.js'), format: 'esm' });

const buildEntries = () =>
  build({
    ...common,
    entryPoints: {
      keeper: 'src/app/keeper.ts',
      'pattern-worker': 'src/process/pattern/worker.ts',
      'script-worker': 'src/builtins/desktop/script/worker.ts',
    },
    outdir,
    splitting: true,
    format: 'esm',
  });

/** esbuild escapes other characters in strings, but not in regular expressions or tagged templates. */
function requireAscii(file) {
  const text = readFileSync(file, 'utf8');
  const at = text.search(/[\x80-\uffff]/);
  if (at >= 0)
    throw new Error(`${file} must be ASCII. Write ${text[at]} as \\uXXXX in: ${text.slice(at - 40, at + 40)}`);
}

function writeCodeCache() {
  const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'build', version: '1' } };
  const requests = [{ method: 'initialize', params: hello }, { method: 'tools/list' }];
  const stateDir = join(outdir, 'state');
  execFileSync(process.execPath, ['sysgate.js', '--transport', 'stdio', '--state-dir', stateDir], {
    cwd: outdir,
    env: { SYSGATE_BUILD_CACHE: '1' },
    input: requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join(''),
    stdio: 'pipe',
  });
  rmSync(stateDir, { recursive: true });
}

rmSync(outdir, { recursive: true, force: true });
const builds = await Promise.all([buildProgram(), buildStart(), buildEntries(), ...buildLibraries()]);
writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), noticesFor(builds));
for (const file of globSync('**/*.cjs', { cwd: outdir, absolute: true })) requireAscii(file);
writeCodeCache();
writeStamp(outdir, digest);
