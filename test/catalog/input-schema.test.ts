import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { checkConfig } from '../../src/app/wiring.ts';
import { configFile, projectRoot } from '../helpers/files.ts';
import { expectFlatSchema } from '../helpers/flat-schema.ts';

test.each(globSync(['config/*.yaml', 'examples/*.yaml'], { cwd: projectRoot }))(
  'every tool of %s is flat',
  async (file) => {
    const { catalog } = await checkConfig({ config: join(projectRoot, file) });
    expect(catalog.tools.length).toBeGreaterThan(0);
    catalog.tools.forEach(expectFlatSchema);
  },
);

test('limits and defaults move into the description', async () => {
  const parameters = [
    { name: 'n', type: 'integer', description: 'How many.', min: 1, max: 9, default: 5 },
    { name: 'id', validator: '^a', maxLength: 4 },
    { name: 'tags', type: 'array', enum: ['x', 'y'], required: false },
  ];
  const { catalog } = await checkConfig({
    config: configFile({ tools: [{ name: 'T', description: 'd', command: 'true', parameters }] }),
  });
  expect(catalog.tools[0].inputSchema).toEqual({
    type: 'object',
    properties: {
      n: { type: 'integer', description: 'How many. (1 to 9; default 5)' },
      id: { type: 'string', description: '(text that matches ^a; at most 4 characters)' },
      tags: { type: 'array', items: { type: 'string', enum: ['x', 'y'] } },
    },
    required: ['id'],
  });
});
