import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build as bundle } from 'esbuild';
import Handlebars from 'handlebars';

/** What a browser gets for a script, a style sheet or an image. */
async function textOf(path) {
  const options = { bundle: true, write: false, minify: true, format: 'iife', target: 'es2022' };
  const { outputFiles } = await bundle({ ...options, entryPoints: [path], loader: { '.svg': 'copy' }, outdir: '.out' });
  return outputFiles[0].text;
}

/** A template as a module, compiled now so that a page's first request need not do it. */
const templateModule = (path) =>
  `export default ${Handlebars.precompile(readFileSync(path, 'utf8'), { preventIndent: true, knownHelpersOnly: true })}`;

/** An esbuild plugin: the console's templates are compiled, and each import that ends in `?asset` becomes a string. */
export const consoleAssets = {
  name: 'console-assets',
  setup(build) {
    build.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({ contents: templateModule(path) }));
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
