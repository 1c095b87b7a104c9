import { compilePattern } from '../support/pattern.ts';

/** Says how a value breaks the schema, or nothing if it fits. */
export type SchemaCheck = (value: unknown) => string | undefined;

const linearTimeRegExp = Object.assign(
  (pattern: string) => {
    const compiled = compilePattern(pattern);
    // Ajv tells patterns apart by their string form.
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 're2js' },
);

export async function compileOutputSchema({ $schema: _, ...schema }: Record<string, unknown>): Promise<SchemaCheck> {
  const { Ajv2020 } = (await import('ajv/dist/2020.js')).default;
  const ajv = new Ajv2020({ strict: false, validateFormats: false, code: { regExp: linearTimeRegExp } });
  const validate = ajv.compile(schema);
  return (value) => (validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'output' }));
}
