import { join } from 'node:path';
import { build as bundle } from 'esbuild';

/** What a browser gets for a script, a style sheet or an image. */
export async function textOf(path) {
  const options = { bundle: true, write: false, minify: true, format: 'iife', target: 'es2022' };
  const { outputFiles } = await bundle({ ...options, entryPoints: [path], loader: { '.svg': 'copy' }, outdir: '.out' });
  return outputFiles[0].text;
}

/** An esbuild plugin: the console's templates, and each import that ends in `?asset`, become strings in the bundle. */
export const consoleAssets = {
  name: 'console-assets',
  setup(build) {
    build.initialOptions.loader = { ...build.initialOptions.loader, '.hbs': 'text' };
    build.onResolve({ filter: /\?asset$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.replace('?asset', '')),
      suffix: '?asset',
    }));
    build.onLoad({ filter: /src\/console\/browser\// }, async ({ path }) => ({
      contents: await textOf(path),
      loader: 'text',
    }));
  },
};
