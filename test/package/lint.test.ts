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

const checkImports = (file, text) =>
  runProgram(process.execPath, [join(projectRoot, 'scripts/check-imports.js'), tempFolder({ [file]: text })]);

test.each([
  ['output/a.ts', "import type { Host } from '../hosts/host.ts';", 'may not import hosts/host.ts'],
  ['hosts/ssh/a.ts', "await import('../../app/serve.ts');", 'may not import app/serve.ts'],
  ['hosts/a.ts', "export { load } from '../config/load.ts';", 'may not import config/load.ts'],
  ['app/a.ts', "import 'node:child_process';", 'may not import node:child_process'],
  ['cli/a.ts', "import { x } from '@modelcontextprotocol/server';", 'may not import @modelcontextprotocol/server'],
  ['unheard-of/a.ts', '', 'is not in scripts/import-rules.js'],
])('imports go one way: %s with %s', async (file, text, fault) => {
  expect(await checkImports(file, text)).toMatchObject({ code: 1, stderr: expect.stringContaining(fault) });
});

test("a folder may import itself, support/, the config's types and ordinary packages", async () => {
  const allowed = ['./b.ts', '../support/log.ts', '../config/types.ts', '../process/command.ts', 'picomatch'];
  const text = allowed.map((specifier) => `import '${specifier}';`).join('\n');
  expect(await checkImports('hosts/a.ts', text)).toMatchObject({ code: 0, stderr: '' });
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
