import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runProgram } from '../helpers/cli.ts';
import { projectRoot, tempFolder } from '../helpers/files.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { copyCheckout } from './checkout.ts';

const env = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };

async function npm(args, cwd, more = {}) {
  const result = await runProgram('npm', args, { cwd, env: { ...env, ...more } });
  expect(result.code, result.stderr).toBe(0);
  return result;
}

/** A real client calls a tool of the packaged config. */
async function expectToServe(command, args = [], cwd = tempFolder()) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const transport = new StdioClientTransport({
    command,
    args: [...args, '-transport', 'stdio'],
    cwd,
    stderr: 'ignore',
  });
  await client.connect(transport);
  try {
    const { tools } = await client.listTools();
    const tool = tools.find(({ name, inputSchema }) => /memory/i.test(name) && !inputSchema.required);
    const result = await client.callTool({ name: tool.name, arguments: {} });
    expect(result.isError).toBeFalsy();
    expect(result.content[0].text).toMatch(/Mem.*\d/);
    expect(errors).toEqual([]);
  } finally {
    await client.close();
  }
}

const needs = { git: hasProgram('git'), 'a git checkout': existsSync(join(projectRoot, '.git')) };

describeNeeding('installing', needs, () => {
  const slow = { timeout: 600_000 };
  let checkout;
  beforeAll(() => {
    checkout = copyCheckout(mkdtempSync(join(tmpdir(), 'sysgate-checkout-')));
  });
  afterAll(() => rmSync(checkout, { recursive: true, force: true }));

  test('npm start sets up a fresh clone, and then redoes only what changed', slow, async () => {
    const start = () => npm(['start', '--silent', '--', '--version'], checkout, { NODE_ENV: 'production' });
    const first = await start();
    expect(first.stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(first.stderr).toMatch(/Installing packages.*Building/s);
    expect((await start()).stderr).toBe('');
    appendFileSync(join(checkout, 'src/cli/main.ts'), '// changed\n');
    expect((await start()).stderr).toBe('Building...\n');
    await expectToServe('npm', ['start', '--silent', '--'], checkout);
  });

  test('from npm pack, with the notices of the bundled packages', slow, async () => {
    const project = tempFolder({ 'package.json': '{}' });
    const packed = await npm(['pack', '--silent', '--pack-destination', project], checkout);
    await npm(['install', `./${packed.stdout.trim()}`], project);
    await expectToServe(join(project, 'node_modules/.bin/sysgate'));
    const notices = readFileSync(join(project, 'node_modules/sysgate/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/^express \S+ \(MIT\)\n\n[^-]*Copyright/m);
  });

  test('from a git URL, with NODE_ENV=production', slow, async () => {
    const project = tempFolder({ 'package.json': '{}' });
    await npm(['install', `git+file://${checkout}`], project, { NODE_ENV: 'production' });
    await expectToServe(join(project, 'node_modules/.bin/sysgate'));
  });

  test('from a git URL, globally', slow, async () => {
    const prefix = tempFolder();
    await npm(['install', '-g', '--prefix', prefix, `git+file://${checkout}`], tempFolder());
    await expectToServe(join(prefix, 'bin/sysgate'));
  });
});

test('every package is a devDependency (npm i -D): the bundle holds them, and more would break a global git install', () => {
  expect(JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8')).dependencies).toBeUndefined();
});

test('the lock file names no registry host', () => {
  const { packages } = JSON.parse(readFileSync(join(projectRoot, 'package-lock.json'), 'utf8'));
  expect(Object.keys(packages).filter((name) => packages[name].resolved)).toEqual([]);
});
