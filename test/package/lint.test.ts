import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../helpers/cli.ts';
import { projectRoot, tempFolder } from '../helpers/files.ts';

/** Lints `files` under the project's rules, and returns the rules that each file breaks. */
async function lint(files) {
  const rules = readFileSync(join(projectRoot, 'biome.json'));
  const cwd = tempFolder({ 'biome.json': rules, 'package.json': '{}', ...files });
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = await runProgram(join(projectRoot, 'node_modules/.bin/biome'), args, { cwd });
  const broken = Object.fromEntries(Object.keys(files).map((file) => [file, []]));
  for (const [, rule, file] of stdout.matchAll(/^::error title=lint\/\w+\/(\w+),file=([^,]+)/gm)) {
    broken[file.replace(`${cwd}/`, '')].push(rule);
  }
  return broken;
}

const BELOW_APP = [
  'install',
  'console',
  'audit',
  'config',
  'declared',
  'builtins',
  'execution',
  'tasks',
  'state',
  'hosts',
  'catalog',
  'server',
  'process',
  'desktop',
  'linux',
];

const MAY_IMPORT = {
  cli: ['app', ...BELOW_APP],
  app: BELOW_APP,
  install: ['config', 'process', 'linux'],
  console: ['catalog'],
  audit: ['catalog', 'state'],
  config: [],
  declared: ['execution', 'catalog', 'hosts', 'process', 'linux'],
  builtins: ['execution', 'catalog', 'hosts', 'process', 'linux', 'desktop'],
  execution: ['catalog', 'hosts', 'process'],
  tasks: ['execution', 'catalog', 'state', 'process', 'linux'],
  state: ['catalog', 'process'],
  hosts: ['execution', 'catalog', 'state', 'process', 'linux'],
  catalog: [],
  server: ['catalog'],
  process: [],
  desktop: ['process', 'linux'],
  linux: ['process'],
  support: [],
};

const READ_CONFIG_TYPES = [
  'cli',
  'app',
  'install',
  'config',
  'declared',
  'builtins',
  'tasks',
  'server',
  'console',
  'hosts',
  'state',
];

test('imports go one way', async () => {
  const cases = Object.entries(MAY_IMPORT).flatMap(([from, allowed]) =>
    [
      ...Object.keys(MAY_IMPORT).flatMap((to) =>
        ['..', '../..'].map((up) => [`${up}/${to}/x.ts`, [from, 'support', ...allowed].includes(to)]),
      ),
      ['../config/types.ts', READ_CONFIG_TYPES.includes(from)],
      ['node:child_process', from === 'process'],
      ['express', from === 'server' || from === 'console'],
      ['@modelcontextprotocol/server', from === 'server'],
      ['@modelcontextprotocol/sdk/server/sse.js', from === 'server'],
    ].flatMap(([specifier, ok], index) => [
      [`src/${from}/static${index}.ts`, `export { x } from '${specifier}';`, ok],
      [`src/${from}/lazy${index}.ts`, `await import('${specifier}');`, ok],
    ]),
  );
  const broken = await lint(Object.fromEntries(cases));
  expect(cases.filter(([file, , ok]) => broken[file].includes('noRestrictedImports') === ok)).toEqual([]);
});

test('any, floating promises, unused code and cycles are errors', async () => {
  expect(
    await lint({
      'src/cli/any.ts': 'export const x: any = 1;',
      'src/cli/floating.ts': 'async function work() {}\nwork();',
      'test/unused.ts': 'const x = 1;\nexport const y = 2;',
      'src/cli/a.ts': "import { b } from './b.ts';\nexport const a = () => b;",
      'src/cli/b.ts': "import { a } from './a.ts';\nexport const b = () => a;",
    }),
  ).toEqual({
    'src/cli/any.ts': ['noExplicitAny'],
    'src/cli/floating.ts': ['noFloatingPromises'],
    'test/unused.ts': ['noUnusedVariables'],
    'src/cli/a.ts': ['noImportCycles'],
    'src/cli/b.ts': ['noImportCycles'],
  });
});
