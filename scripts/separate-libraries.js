// Every start reads the whole of program.cjs. So each large library that only some features use gets a file of its own,
// which is read when the program first imports it.
import { join } from 'node:path';
import { root } from './project.js';

const ES_MODULES = ['@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'];
const COMMON_JS = [
  '@jellybrick/dbus-next',
  'ajv',
  'ajv/dist/2020.js',
  'diff',
  'express',
  'pg',
  'pngjs',
  'prom-client',
  'raw-body',
  'undici',
  'x11',
];
const LIBRARIES = [...ES_MODULES, ...COMMON_JS];

const fileOf = (library) => `libraries/${library.replace(/^@.*?\/|\.js$/g, '').replaceAll('/', '-')}.cjs`;

const entryOf = (library) =>
  ES_MODULES.includes(library) ? `export * from '${library}';` : `module.exports = require('${library}');`;

/** The esbuild options that bundle each library. */
export const libraryBuilds = (outdir) =>
  LIBRARIES.map((library) => ({
    stdin: { contents: entryOf(library), resolveDir: root },
    outfile: join(outdir, fileOf(library)),
  }));

/** An esbuild plugin: an import of one of the libraries reads its file. */
export const separateLibraries = {
  name: 'separate-libraries',
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ path }) => ({
      path: fileOf(path),
      external: true,
    }));
  },
};
