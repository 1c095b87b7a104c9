import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { tempFolder } from '../helpers/files.ts';
import { faults, sound, toolFile } from './helpers.ts';

const sample = toolFile('description: Größe 漢字', 'command: |', '  echo a', '  echo b');
const loadBytes = (bytes) => loadConfig({ config: join(tempFolder({ 'a.yaml': bytes }), 'a.yaml') }, {});

test.each([
  ['a BOM', `\ufeff${sample}`],
  ['CRLF', sample.replaceAll('\n', '\r\n')],
  ['CR', sample.replaceAll('\n', '\r')],
  ['UTF-16LE', Buffer.from(`\ufeff${sample}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${sample}`, 'utf16le').swap16()],
  ['UTF-16 with no BOM', Buffer.from(sample, 'utf16le')],
  ['document markers', `%YAML 1.1\n---\n${sample}...\n---\n`],
])('a file saved with %s loads alike', (_, bytes) => {
  expect(loadBytes(bytes)).toMatchObject({
    diagnostics: [],
    config: { tools: [{ description: 'Größe 漢字', command: 'echo a\necho b\n' }] },
  });
});

test('values are read as the type that their key wants', () => {
  const text = toolFile(
    'command: [sleep, 1.10, true]',
    'description: no',
    'async: yes',
    'readOnly: "On"',
    'confirm: off',
    'timeoutSeconds: "60"',
    'ignoreExitCodes: "1"',
    'requires: git',
    'envVars:',
    'title:',
    'env: { MODE: 0755, VERSION: 1.10 }',
    'parameters:',
    '  - { name: a, enum: [1.10, no, 3], default: 1.10 }',
    '  - { name: b, type: integer, default: "5" }',
    '  - { name: c, type: boolean, default: no }',
    '  - { name: d, type: array, default: x }',
  );
  expect(sound(text).tools[0]).toMatchObject({
    command: ['sleep', '1.10', 'true'],
    description: 'no',
    async: true,
    readOnly: true,
    confirm: false,
    timeoutSeconds: 60,
    ignoreExitCodes: [1],
    requires: ['git'],
    envVars: [],
    env: { MODE: '0755', VERSION: '1.10' },
    parameters: [
      { enum: ['1.10', 'no', '3'], default: '1.10', required: false },
      { default: 5 },
      { default: false },
      { items: 'string', default: ['x'] },
    ],
  });
});

test('own keys outrank merged ones, and earlier merges outrank later ones', () => {
  const anchors = 'x-a: &a { title: A, command: a }\nx-b: &b { title: B, async: true, timeoutSeconds: 60 }\n';
  const [tool] = sound(anchors + toolFile('command: own', '<<: [*a, *b]')).tools;
  expect(tool).toMatchObject({ command: 'own', title: 'A', async: true });
});

test('a file in the style of simple-mcp loads', () => {
  const config = sound(`apiVersion: v1
kind: DynamicContextSource
metadata: { name: old }
spec:
  listenAddr: ":9000"
  tmpDir: ""
  maxAsyncTasks: 0
  resources:
    - { uri: "old://notes/", directory: notes/, command: "", intervalSeconds: 0 }
  contextItems:
    - { name: A, command: date, parameters: [], timeoutSeconds: 0 }
    - { name: ReadFile, command: "cat {{.a}}", parameters: ["a", { name: b, type: word, validator: "^x" }] }
`);
  expect(config).toMatchObject({ name: 'old', listen: { host: '', port: 9000 }, maxAsyncTasks: 20 });
  expect(config.tmpDir).toBeUndefined();
  expect(Object.keys(config.resources[0]).sort()).toEqual([
    'directory',
    'origin',
    'parameters',
    'timeoutSeconds',
    'uri',
  ]);
  expect(config.tools).toMatchObject([
    { timeoutSeconds: 30, parameters: [] },
    { command: 'cat {{.a}}', parameters: [{ name: 'a', type: 'string', required: true }, { type: 'word' }] },
  ]);
});

test.each([
  ['a leading placeholder', toolFile('command: {{prog}} -v'), /^4:16 .*"\{\{".*single quotes/],
  ['a lone placeholder', toolFile('command: {{prog}}'), /^4:16 .*"\{\{".*single quotes/],
  ['a colon in a command', toolFile('command: echo a: b', 'async: true'), /^4:22 .*": ".*single quotes/],
  ['text after quotes', toolFile('command: "$HOME/x" -v'), /^4:26 .*single quotes/],
  ['a test command', toolFile('command: [ -f x ] && echo y'), /^4:25 .*single quotes/],
  ['a negated command', toolFile('command: ! grep x'), /^4:\d+ .*"!".*single quotes/],
  ['a backslash in double quotes', toolFile('command: "grep \\d"'), /^4:22 .*escape.*single quotes/],
  ['tabs', 'spec:\n\tverbose: true\n', /^2:1 .*tab/],
  ['a no-break space after a key', toolFile('command:\u00a0date'), /^4:15 .*no-break/],
  ['a no-break space after the only key', 'spec:\n  verbose:\u00a0true\n', /^2:11 .*no-break/],
  ['no-break spaces as indentation', 'spec:\n\u00a0\u00a0verbose: true\n', /^2:1 .*no-break/],
  ['a Markdown fence', `\`\`\`yaml\n${sample}\`\`\`\n`, /^1:1 .*Markdown fence/],
  ['no space after a colon', toolFile('command:date'), /^4:14 .*space after its colon/],
  ['a repeated key', toolFile('command: a', 'command: b'), /^5:7 .*"command" appears twice/],
  ['two documents', 'spec: {}\n---\nspec: {}\n', /^3:1 .*second YAML document/],
  ['an alias with no anchor', toolFile('command: *x'), /^4:16 no anchor &x/],
  ['an alias inside its anchor', 'spec: &a\n  <<: *a\n', /^2:7 .*inside its own anchor/],
  ['nothing but comments', '# soon\n', /^1:1 the file is empty/],
])('%s is named as the cause', (_, text, expected) => {
  expect(faults(text)[0]).toMatch(expected);
});

test.each([
  ['Latin-1', Buffer.from('spec:\n  instructions: Größe\n', 'latin1'), /line 2 is not valid UTF-8/],
  ['oversized', `# ${'x'.repeat(4 * 1024 * 1024)}`, /larger than 4 MiB/],
  ['deeply nested', `spec: ${'['.repeat(2_000_000)}${']'.repeat(2_000_000)}`, /nested more than 64 levels/],
])('a file that is %s is refused', (_, bytes, expected) => {
  expect(loadBytes(bytes).diagnostics[0].message).toMatch(expected);
});

test.each([
  ['lists', (below) => `[${Array(9).fill(below)}]`],
  ['merges', (below) => `{ <<: [${Array(9).fill(below)}] }`],
])('an alias bomb of %s is refused', (_, level) => {
  const levels = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} ${level(`*a${n}`)}`);
  expect(faults(`x-0: &a0 { a: b }\n${levels.join('\n')}\nspec: { tools: *a30 }`)).toEqual([
    expect.stringContaining('with its aliases written out the file is too large'),
  ]);
});

test('1,000 tools may share one anchor', () => {
  const tools = Array.from({ length: 1000 }, (_, n) => `    - { <<: *base, name: T${n} }\n`);
  expect(
    sound(`x-base: &base { command: date, parameters: [a] }\nspec:\n  tools:\n${tools.join('')}`).tools,
  ).toHaveLength(1000);
});
