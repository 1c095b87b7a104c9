import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { faults, load, sound } from './helpers.ts';

const toolNamed = (name) => `tools: [{ name: ${name}, command: date }]\n`;

test('a flag outranks a variable, which outranks the file, which outranks the default', () => {
  const config = configFile({ maxAsyncTasks: 3, verbose: true, tmpDir: 'scratch' });
  const env = { SYSGATE_MAX_ASYNC_TASKS: '2', SYSGATE_VERBOSE: '0', SYSGATE_TMPDIR: 'other' };
  const flagged = loadConfig({ config, maxAsyncTasks: '1', verbose: true, tmpdir: '' }, env).config;
  expect([flagged.maxAsyncTasks, flagged.verbose, flagged.tmpDir]).toEqual([1, true, undefined]);
  expect(loadConfig({ config }, env).config).toMatchObject({
    maxAsyncTasks: 2,
    verbose: false,
    tmpDir: resolve('other'),
  });
  expect(loadConfig({}, { SYSGATE_CONFIG: config }).config).toMatchObject({
    maxAsyncTasks: 3,
    verbose: true,
    tmpDir: join(dirname(config), 'scratch'),
  });
  expect(sound({})).toMatchObject({ maxAsyncTasks: 20, transport: 'auto', listen: { host: 'localhost', port: 8080 } });
});

test('a bad flag or variable is named', () => {
  const { diagnostics } = loadConfig({ config: configFile({}), transport: 'ws' }, { SYSGATE_LISTEN_ADDR: 'a:99999' });
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining('SYSGATE_LISTEN_ADDR cannot be "a:99999"'),
    '--transport cannot be "ws"; use one of auto, http, sse, stdio',
  ]);
});

test.each([
  ['[::1]:80', { host: '::1', port: 80 }],
  ['127.0.0.1:0', { host: '127.0.0.1', port: 0 }],
  [8081, { host: 'localhost', port: 8081 }],
  ['unix:/run/a.sock', { socketPath: '/run/a.sock' }],
])('listenAddr %s', (listenAddr, expected) => {
  expect(sound({ listenAddr }).listen).toEqual(expected);
});

test.each([
  [['sysgate.yaml', 'simple-mcp.yaml'], 'sysgate.yaml'],
  [['simple-mcp.yaml'], 'simple-mcp.yaml'],
  [[], join(projectRoot, 'config/default.yaml')],
])('among %j the default file is found', (names, expected) => {
  const before = process.cwd();
  process.chdir(tempFolder(Object.fromEntries(names.map((name) => [name, 'spec:']))));
  onTestFinished(() => process.chdir(before));
  expect(loadConfig({}, {}).config.file).toBe(resolve(expected));
});

test('a named file that is missing is an error, not a fallback', () => {
  const config = join(tempFolder(), 'none.yaml');
  expect(loadConfig({ config }, {})).toEqual({
    diagnostics: [{ severity: 'error', message: `cannot read ${config}: there is no such file` }],
  });
});

test('the config is frozen throughout', () => {
  const config = sound({ tools: [{ name: 'A', command: 'a', parameters: ['p'] }] });
  expect(() => Object.assign(config.tools[0].parameters[0], { allowCode: true })).toThrow(TypeError);
});

test('includes load in order, each once, with or without "spec"', () => {
  const config = sound(`spec:\n  include: [conf.d/*.yaml, last.yaml, "*.yaml", none/*.yaml]\n  ${toolNamed('Main')}`, {
    'conf.d/2.yaml': `spec:\n  ${toolNamed('Two')}`,
    'conf.d/1.yaml': `${toolNamed('One')}include: deep/more.yaml`,
    'conf.d/deep/more.yaml': toolNamed('More'),
    'conf.d/empty.yaml': '# nothing yet\n',
    'last.yaml': toolNamed('Last'),
  });
  expect(config.tools.map(({ name }) => name)).toEqual(['Main', 'One', 'More', 'Two', 'Last']);
});

test('absolute globs and globs above the file work', () => {
  const folder = tempFolder({ 'a/1.yaml': toolNamed('A'), 'b/1.yaml': toolNamed('B') });
  const config = sound({ include: [`${folder}/a/*.yaml`, `../${folder.split('/').pop()}/b/*.yaml`] });
  expect(config.tools.map(({ name }) => name)).toEqual(['A', 'B']);
});

test('paths are relative to the file that names them', () => {
  const tool = '{ name: A, command: ./a, workingDir: w, parameters: [{ name: f, type: file, under: ~/logs }] }';
  const config = sound(
    { include: ['d/a.yaml'] },
    { 'd/a.yaml': `tools: [${tool}]\nresources: [{ uri: a:b, contentFile: c }]` },
  );
  const directory = join(dirname(config.file), 'd');
  expect(config.tools[0]).toMatchObject({
    origin: { directory },
    command: './a',
    workingDir: join(directory, 'w'),
    parameters: [{ under: join(homedir(), 'logs') }],
  });
  expect(config.resources[0].contentFile).toBe(join(directory, 'c'));
});

test('faults in includes are all reported', () => {
  const files = { 'a.yaml': `include: [sysgate.yaml]\nverbose: true\n${toolNamed('A')}` };
  expect(faults(`spec:\n  include: [a.yaml, gone.yaml]\n  ${toolNamed('A')}`, files).sort()).toEqual([
    expect.stringMatching(/^1:11 "sysgate.yaml" includes itself/),
    expect.stringMatching(/^2:1 unknown key "verbose".*main config file/),
    expect.stringMatching(/^2:21 cannot read .*gone.yaml: there is no such file/),
    expect.stringMatching(/^3:17 a tool named "A" is already at .*sysgate.yaml:3:19/),
  ]);
});

test('of two resources with one URI the later wins, with a warning', () => {
  const { config, diagnostics } = load({ resources: ['old', 'new'].map((content) => ({ uri: 'a://b', content })) });
  expect(config.resources).toMatchObject([{ content: 'new' }]);
  expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('replaces') }]);
});

test('a URI variable that is not listed is a string parameter', () => {
  const [resource] = sound({
    resources: [{ uri: 'a://{b}/{+c}', parameters: [{ name: 'c', type: 'path' }] }],
  }).resources;
  expect(resource.parameters).toEqual([
    { name: 'c', type: 'path', required: true },
    { name: 'b', type: 'string', required: true },
  ]);
});
