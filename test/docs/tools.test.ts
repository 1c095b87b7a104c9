import { expect, test } from 'vitest';
import { allBuiltins } from '../helpers/builtins.ts';
import { expectFlatSchema } from '../helpers/flat-schema.ts';

const INTRO = `The built-in tools. \`npm run docs\` writes this page from their definitions. Required arguments are in bold, and
one that recurs in a section is explained once. \`sysgate show-tool NAME\` adds each argument's type and longest text.`;

/** The schema's note on an argument, as in "(at most 500 characters; default 5)", keeps all but the length. */
const withoutLength = (text) => text.replace(/at most \d+ characters(; )?/, '').replace(/ ?\(\)$/, '');

function meaningOf({ items, enum: choices = items?.enum, description = '' }) {
  const listed = choices ? `${choices.map((choice) => `\`${choice}\``).join(', ')}.` : '';
  return `${listed} ${withoutLength(description).replaceAll('\n', ' ')}`.trim();
}

/** `explained` holds the lines that the section has already, and gains this tool's. */
function toolEntry({ name, description, annotations, inputSchema: { properties, required = [] } }, explained) {
  const named = (argument) => (required.includes(argument) ? `**\`${argument}\`**` : `\`${argument}\``);
  const lines = [];
  const namedOnly = [];
  for (const [argument, schema] of Object.entries(properties)) {
    const meaning = meaningOf(schema);
    if (!meaning || explained.has(argument + meaning)) namedOnly.push(named(argument));
    else lines.push(`- ${named(argument)}: ${meaning}`);
    explained.add(argument + meaning);
  }
  if (namedOnly.length > 0) lines.push(`- ${namedOnly.join(', ')}`);
  return [`### ${name}`, `${description}${annotations?.readOnlyHint ? ' Read-only.' : ''}`, lines.join('\n')];
}

function section([group, { tools, prompts = [] }]) {
  const explained = new Set();
  return [
    `## ${group}`,
    ...tools.flatMap((tool) => toolEntry(tool, explained)),
    ...prompts.flatMap(({ name, description }) => [`### ${name} (prompt)`, description]),
  ].filter(Boolean);
}

test('the tool reference matches the definitions (`npm run docs` rewrites it)', async () => {
  const sections = Object.entries(await allBuiltins()).flatMap(section);
  await expect(`${['# Tool reference', INTRO, ...sections].join('\n\n')}\n`).toMatchFileSnapshot('../../docs/tools.md');
});

test('every built-in tool has a flat schema', async () => {
  const tools = Object.values(await allBuiltins()).flatMap((group) => group.tools);
  expect(tools.length).toBeGreaterThan(25);
  tools.forEach(expectFlatSchema);
});
