import { expect, test, vi } from 'vitest';
import { formatDiagnostic, formatPlace } from '../../src/config/diagnostics.ts';
import { faults, load, sound, toolFile } from './helpers.ts';

const shown = (text) => formatDiagnostic(load(text).diagnostics[0]).replace(/^\S*\//, '');

test('a diagnostic shows the place, the cause, the fix and the line', () => {
  expect(shown(toolFile('command: date', 'timeout: 600')).split('\n')).toEqual([
    'sysgate.yaml:5:7 error: unknown key "timeout" in tool "T"; did you mean "timeoutSeconds"?',
    '  5 |       timeout: 600',
    '    |       ^^^^^^^',
  ]);
});

test('control characters are spelled out, and the marker stays under its text', () => {
  const place = { file: 'a.yaml', line: 1, column: 3, length: 2, sourceLine: '\t\u202eab' };
  expect(formatDiagnostic({ severity: 'warning', message: '\x1b[2J', place }).split('\n')).toEqual([
    'a.yaml:1:3 warning: \\u{1b}[2J',
    '  1 | \\t\\u{202e}ab',
    '    |           ^^',
  ]);
});

test.for([
  ['/etc/sysgate', 'sysgate.yaml:1:3'],
  ['/', '/etc/sysgate/sysgate.yaml:1:3'],
])('from %s, a place reads %s', ([folder, place], { onTestFinished }) => {
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
  expect(formatPlace({ file: '/etc/sysgate/sysgate.yaml', line: 1, column: 3 })).toBe(place);
});

test('a long line is cut around the fault', () => {
  const [, line, marker] = shown(`spec: { instructions: ${'x'.repeat(5000)}, oops: 1 }`).split('\n');
  expect(line.length).toBeLessThan(200);
  expect(line.indexOf('oops')).toBe(marker.indexOf('^^^^'));
});

test('one run reports every fault in order, and keeps the sound entries', () => {
  const text = `spec:
  listenAddr: nowhere
  transport: htp
  tools:
    - { name: Good, command: date }
    - { name: Good, command: date }
    - { name: GetResource, command: date }
    - { name: two words, command: date }
    - { name: NoCommand }
    - { name: Slow, command: date, timeoutSeconds: 5m }
`;
  expect(faults(text)).toEqual([
    expect.stringMatching(/^2:15 "listenAddr" cannot be "nowhere"; write "host:port"/),
    '3:14 "transport" cannot be "htp"; did you mean "http"?',
    expect.stringMatching(/^6:15 a tool named "Good" is already at .*sysgate.yaml:5:15; rename/),
    '7:15 "GetResource" is the name of a built-in tool; rename yours',
    expect.stringMatching(/^8:15 "name" in tool "two words" cannot be .*letters, digits/),
    '9:7 tool "NoCommand" needs "command"; add it',
    '10:52 "timeoutSeconds" in tool "Slow" must be a number, not "5m"',
  ]);
  expect(load(text).config.tools.map(({ name }) => name)).toEqual(['Good']);
});

test.each([
  ['tools: []\n', '1:1 unknown key "tools" at the top level; indent it under "spec:"'],
  ['spec: { pageSize: 5 }', 'it belongs under "limits:"'],
  ['spec: { limits: { pageSize: 0 } }', '"pageSize" in "limits" must be at least 1, not 0'],
  ['spec: { __proto__: { verbose: true } }', 'unknown key "__proto__"'],
  ['spec: { tmpDir: s, tools: [{ name: ReadFile, command: a }] }', 'name of a built-in tool'],
  ['spec: { tools: [{ name: A, command: a }], contextItems: [{ name: B, command: b }] }', 'older name of "tools"'],
  ['spec: { resources: [{ uri: notes }] }', 'start with a scheme'],
  ['spec: { http: { publicUrl: "http://a:b" } }', '"publicUrl" is not a URL'],
  ['spec: { resources: [{ uri: "a://{b}", parameters: [{ name: b, secret: true }] }] }', 'it can hold no secret'],
  ['spec: { resources: [{ uri: "a://{b}", parameters: [c] }] }', 'parameter "c" is not in the URI'],
  ['- a', 'the file must be a mapping'],
  [toolFile('comand: date'), 'did you mean "command"?'],
  [toolFile('command: " "'), 'empty command'],
  [toolFile('command: a', 'confirm:'), '5:7 "confirm" in tool "T" has no value'],
  [toolFile('command: a', 'header: set -e'), 'write its text into "command"'],
  [toolFile('command: a', 'timeoutSeconds: .inf'), 'must be a number'],
  [toolFile('command: a', 'env: { A-B: c }'), '5:14 a key of "env" in tool "T" cannot be "A-B"'],
  [toolFile('command: a', 'envVars: [A=b]'), 'cannot be "A=b"'],
  [toolFile('command: a', 'readOnly: true', 'destructive: true'), 'cannot be both'],
  [toolFile('command: a', 'outputSchema: { type: array }'), 'needs "type: object"'],
  [toolFile('command: a', 'output: text', 'outputSchema: { type: object }'), 'write "output: json"'],
])('%j gets one message', (text, expected) => {
  expect(faults(text)).toEqual([expect.stringContaining(expected)]);
});

test.each([
  ['a-b', 'do not start with a digit'],
  ['a, a', 'listed twice'],
  ['constructor', 'JavaScript reserves'],
  ['{ name: a, type: integer, min: 2, max: 1 }', '"min" 2 above "max" 1'],
  ['{ name: a, min: 2 }', 'is no number'],
  ['{ name: a, under: /srv }', 'needs type path, file or directory'],
  ['{ name: a, type: tmpFile, under: /srv }', 'needs type path, file or directory'],
  ['{ name: a, type: file, under: ~ }', 'has no value'],
  ['{ name: a, items: word }', 'add "type: array"'],
  ['{ name: a, default: [x] }', 'add "type: array"'],
  ['{ name: a, enum: [x], default: z }', 'not in its "enum"'],
  ['{ name: a, enum: [] }', 'is empty'],
  ['{ name: a, type: integer, enum: [1, 1.5] }', 'not of type integer'],
  ['{ name: a, type: integer, max: 1, default: 2 }', 'above its "max"'],
  ['{ name: a, maxLength: 1, default: xy }', 'over its "maxLength"'],
  ['{ name: a, required: true, default: x }', 'never used'],
])('parameters [%s] are refused', (parameters, expected) => {
  expect(faults(toolFile('command: a', `parameters: [${parameters}]`))).toEqual([expect.stringContaining(expected)]);
});

test.each([
  ['plain', toolFile('command: echo {{x}}'), '{{x}}', '{{x}}', 4],
  ['single-quoted', toolFile(`command: 'echo ''a'' {{''x''}}'`), "{{'x'}}", "{{''x''}}", 4],
  ['double-quoted', toolFile('command: "echo\\n {{\\"x\\"}}"'), '{{"x"}}', '{{\\"x\\"}}', 4],
  ['block', toolFile('command: | # {{x}}', '  echo a', '  echo {{x}}'), '{{x}}', '{{x}}', 6],
  ['folded', toolFile('command: >', '  echo {{#if', '  x}}'), '{{#if x}}', '{{#if', 5],
  ['list', toolFile('command:', '  - echo', '  - a{{x}}'), '{{x}}', '{{x}}', 6],
  ['aliased', `x-c: &c echo {{x}}\n${toolFile('command: *c')}`, '{{x}}', '{{x}}', 1],
  ['merged', `x-c: &c\n  command: echo {{x}}\n${toolFile('<<: *c')}`, '{{x}}', '{{x}}', 2],
  ['unrelated', toolFile('command: echo a'), 'zz', 'echo a', 4],
])('locate marks an excerpt in a %s value', (_, text, excerpt, marked, expectedLine) => {
  const { line, column, length, sourceLine } = sound(text).tools[0].origin.locate(['command'], excerpt);
  expect([line, sourceLine.slice(column - 1, column - 1 + length)]).toEqual([expectedLine, marked]);
});

test('a no-break space in a command gets a warning', () => {
  expect(load(toolFile('command: ls\u00a0-l')).diagnostics).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('no-break'), place: { line: 4, column: 18, length: 1 } },
  ]);
});
