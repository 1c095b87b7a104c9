// Every start reads the whole of program.cjs. So each large library that only some features use gets a file of its own,
// which is read when the program first imports it.
import { join } from 'node:path';
import { root } from './project.js';

const LIBRARIES = ['@jellybrick/dbus-next', 'diff', 'express', 'pg', 'pngjs', 'prom-client', 'undici', 'x11'];

const fileOf = (library) => `libraries/${library.split('/').at(-1)}.cjs`;

/** The esbuild options that bundle each library. */
export const libraryBuilds = (outdir) =>
  LIBRARIES.map((library) => ({
    stdin: { contents: `module.exports = require('${library}');`, resolveDir: root },
    outfile: join(outdir, fileOf(library)),
  }));

/** An esbuild plugin: an import of one of the libraries reads its file. */
export const separateLibraries = {
  name: 'separate-libraries',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ path }) => ({
      path: `./${fileOf(path)}`,
      external: true,
    }));
  },
};
