import { expect } from 'vitest';

const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'];

const beyond = (schema, allowed) => Object.keys(schema).filter((keyword) => !allowed.includes(keyword));

/** Holds a tool to the keywords that reach a small local model. */
export function expectFlatSchema({ name, inputSchema }) {
  expect(beyond(inputSchema, ['type', 'properties', 'required']), name).toEqual([]);
  expect(inputSchema.properties, name).toBeTypeOf('object');
  for (const property of Object.values(inputSchema.properties)) {
    expect(beyond(property, ['type', 'description', 'enum', 'items']), name).toEqual([]);
    expect(TYPES, name).toContain(property.type);
    if (property.type === 'array') expect(beyond(property.items, ['enum']), name).toEqual(['type']);
  }
}
