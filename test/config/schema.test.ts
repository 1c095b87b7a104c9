import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import schema from '../../config/sysgate.schema.json' with { type: 'json' };

test('the schema is valid, with no keyword misspelled', () => {
  const ajv = new Ajv({ allowUnionTypes: true, keywords: ['emptyIsError', 'patternErrorMessage'] });
  const validate = ajv.compile(schema);
  expect([validate({ spec: {} }), validate({ spec: { tool: [] } })]).toEqual([true, false]);
});

test('every key has a description for editors', () => {
  const keys = [schema, ...Object.values(schema.definitions)].flatMap(({ properties = {} }) =>
    Object.entries(properties),
  );
  const described = (key) => key.description ?? schema.definitions[key.$ref?.split('/').pop()]?.description;
  expect(keys.filter(([, key]) => !described(key))).toEqual([]);
});
