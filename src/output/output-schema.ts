import { compilePattern } from '../support/pattern.ts';

type Schema = Readonly<Record<string, unknown>>;

/** Says how a value breaks the schema, or nothing if it fits. */
type SchemaCheck = (value: unknown) => string | undefined;

const linearTimeRegExp = Object.assign(
  (pattern: string) => {
    const compiled = compilePattern(pattern);
    // Ajv tells patterns apart by their string form.
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 're2js' },
);

async function compile({ $schema: _, ...schema }: Schema): Promise<SchemaCheck> {
  const { Ajv2020 } = (await import('ajv/dist/2020.js')).default;
  const ajv = new Ajv2020({ strict: false, validateFormats: false, code: { regExp: linearTimeRegExp } });
  const validate = ajv.compile(schema);
  return (value) => (validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'output' }));
}

const checks = new WeakMap<Schema, Promise<SchemaCheck>>();

/** Compiled once for each schema. Rejects if the schema is not valid. */
export function schemaCheck(schema: Schema): Promise<SchemaCheck> {
  const check = checks.get(schema) ?? compile(schema);
  checks.set(schema, check);
  return check;
}
