// Bundles src/ into dist/, or into the folder named by the first argument.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { noticesFor } from './notices.js';
import { root, sourceDigest, writeStamp } from './stamp.js';

const outdir = process.argv[2] ?? join(root, 'dist');
const digest = sourceDigest();

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    sysgate: 'src/cli/main.ts',
    'script-worker': 'src/builtins/desktop/script/worker.ts',
    keeper: 'src/tasks/keeper.ts',
    'pattern-worker': 'src/support/pattern-worker.ts',
  },
  outdir,
  bundle: true,
  metafile: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
  },
  logLevel: 'warning',
});
writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), noticesFor(metafile, root));
writeStamp(outdir, digest);
