import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { allBuiltins } from '../helpers/builtins.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot } from '../helpers/files.ts';
import { blockIn, FOLDER, prompt, textOf } from './llm-examples.ts';

const schema = JSON.parse(readFileSync(join(projectRoot, 'config/sysgate.schema.json'), 'utf8'));
const examples = readdirSync(join(projectRoot, FOLDER)).filter((name) => !name.endsWith('.md'));
const configs = Object.entries({
  'the prompt': blockIn(prompt, 'yaml'),
  ...Object.fromEntries(examples.map((name) => [name, textOf(`${name}/sysgate.yaml`)])),
});

const ajv = new Ajv({ strict: false }).addSchema(schema, 'config');
const resolved = (node) => (node?.$ref ? schema.definitions[node.$ref.split('/').pop()] : node);
const nodesIn = (node) => (node && typeof node === 'object' ? [node, ...Object.values(node).flatMap(nodesIn)] : []);

/** Whether the schema has a key such as `auth.proxy` or `type: file`, at any depth. */
function isInSchema(words) {
  const [path, value] = words.split(': ');
  return nodesIn(schema).some((start) => {
    const node = path.split('.').reduce((parent, key) => resolved(parent?.properties?.[key]), start);
    return node && (!value || ajv.validate({ ...node, definitions: schema.definitions }, parse(value)));
  });
}

test('every key that the prompt names is in the JSON Schema', () => {
  const taught = [...prompt.replace(/^```.*?^```/gms, '').matchAll(/`(.+?)`/g)].map(([, words]) => words);
  const mistakes = ['timeoutMinutes', 'auth.units', 'type: text'];
  expect(taught.length).toBeGreaterThan(20);
  expect([...taught, ...mistakes].filter((words) => !isInSchema(words))).toEqual(mistakes);
});

test('every built-in tool that the prompt names exists', async () => {
  const builtins = Object.values(await allBuiltins()).flatMap(({ tools }) => tools.map(({ name }) => name));
  const named = prompt.match(/\b([a-z]+(_[a-z]+)+|\w*Task(s|Status)?(?=,|\n)|ReadOutput)\b/g);
  expect(builtins).toEqual(expect.arrayContaining(named));
});

test.each(configs)(
  'the config of %s fits the schema, and `sysgate check` asks only for an install',
  async (_, text) => {
    expect(ajv.validate('config', parse(text)), ajv.errorsText()).toBe(true);
    const { stdout } = await runCli(['check', configFile(text), '--json']);
    const mendedByInstall = /sysgate install"|does not exist, so nothing can be written/;
    expect(JSON.parse(stdout).diagnostics.filter(({ message }) => !mendedByInstall.test(message))).toEqual([]);
  },
);
