import { Ajv, type ErrorObject } from 'ajv';
import { configSchema, type FileKind } from './schema.ts';

const REFERENCES = { main: 'config', included: 'config#/definitions/includedFile' };

let ajv: Ajv | undefined;

/** Every way in which `data` breaks the schema. Only this module compiles it. */
export function violations(kind: FileKind, data: unknown): readonly ErrorObject[] {
  // A test checks the schema itself; doing so here, or optimising the code, would only slow each start.
  ajv ??= new Ajv({
    allErrors: true,
    verbose: true,
    strict: false,
    strictNumbers: true,
    meta: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
  }).addSchema(configSchema, 'config');
  return ajv.validate(REFERENCES[kind], data) ? [] : (ajv.errors ?? []);
}
