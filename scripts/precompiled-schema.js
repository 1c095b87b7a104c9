import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { readJson } from './project.js';

/** An esbuild plugin: src/config/validator.ts becomes the code that it would compile at run time. */
export const precompiledSchema = {
  name: 'precompiled-schema',
  setup(build) {
    build.onLoad({ filter: /src\/config\/validator\.ts$/ }, () => {
      const ajv = new Ajv({ ...readJson('src/config/ajv-options.json'), code: { source: true, esm: true } });
      ajv.addSchema(readJson('config/sysgate.schema.json'), 'config');
      return { contents: standaloneCode(ajv, { main: 'config', included: 'config#/definitions/includedFile' }) };
    });
  },
};
