import { expect, test } from 'vitest';
import { allBuiltins } from '../helpers/builtins.ts';
import { expectFlatSchema } from '../helpers/flat-schema.ts';

const cell = (text) => text.replaceAll('|', '\\|').replaceAll('\n', ' ');

function argumentRow([name, { type, items, enum: choices = items?.enum, description = '' }], required) {
  const kind = [items ? `array of ${items.type}` : type, choices?.map((choice) => `\`${choice}\``).join(', ')];
  return `| \`${name}\` | ${cell(kind.filter(Boolean).join(': '))} | ${required.includes(name) ? 'yes' : ''} | ${cell(description)} |`;
}

function toolSection({ name, description, annotations, inputSchema: { properties, required = [] } }) {
  const rows = Object.entries(properties).map((entry) => argumentRow(entry, required));
  const table =
    rows.length > 0 && ['| argument | type | required | meaning |', '|---|---|---|---|', ...rows].join('\n');
  return [`### ${name}`, `${description}${annotations?.readOnlyHint ? ' Read-only.' : ''}`, table].filter(Boolean);
}

test('the tool reference matches the definitions (`npm run docs` rewrites it)', async () => {
  const sections = Object.entries(await allBuiltins()).flatMap(([group, { tools, prompts = [] }]) => [
    `## ${group}`,
    ...tools.flatMap(toolSection),
    ...prompts.flatMap(({ name, description }) => [`### ${name} (prompt)`, description]),
  ]);
  const intro = 'The built-in tools as a model sees them. `npm run docs` writes this page from their definitions.';
  await expect(`${['# Tool reference', intro, ...sections].join('\n\n')}\n`).toMatchFileSnapshot('../../docs/tools.md');
});

test('every built-in tool has a flat schema', async () => {
  const tools = Object.values(await allBuiltins()).flatMap((group) => group.tools);
  expect(tools.length).toBeGreaterThan(25);
  tools.forEach(expectFlatSchema);
});
