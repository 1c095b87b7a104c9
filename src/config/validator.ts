// The build replaces this module with the code that Ajv generates for it, so that a start compiles nothing.
import { Ajv } from 'ajv';
import options from './ajv-options.json' with { type: 'json' };
import { configSchema } from './schema.ts';

const ajv = new Ajv(options).addSchema(configSchema, 'config');

export const main = ajv.compile({ $ref: 'config' });
export const included = ajv.compile({ $ref: 'config#/definitions/includedFile' });
