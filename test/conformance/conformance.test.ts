import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { openGateway } from '../../src/cli/wiring.ts';
import { serveHttp } from '../../src/server/http/serve.ts';
import { projectRoot, tempFolder } from '../helpers/files.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { fixturePrompts, fixtureTools } from './fixtures.ts';

const suite = join(projectRoot, 'node_modules/@modelcontextprotocol/conformance');
const node = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.SYSGATE_TEST_NODE24;

async function serveFixtures() {
  const ignore = () => {};
  const log = { debug: ignore, info: ignore, warn: ignore, error: console.error };
  const {
    config,
    gateway,
    catalog: declared,
    close,
  } = await openGateway({ config: join(import.meta.dirname, 'fixtures.yaml') }, log);
  function reload() {
    gateway.replace(catalog);
    return 'Reloaded.';
  }
  const catalog = {
    ...declared,
    tools: [...declared.tools, ...fixtureTools(reload)],
    prompts: [...declared.prompts, ...fixturePrompts],
  };
  reload();
  const service = await serveHttp({ gateway, config, log });
  return { url: service.url, close: () => service.close().then(close) };
}

/** Runs a revision's scenarios, and returns the exit code and the checks of each that it requires. */
async function runScenarios(url, revision) {
  const folder = tempFolder();
  const args = [join(suite, 'dist/index.js'), 'server', '--url', url, '--requirements', revision, '-o', folder];
  const exitCode = await new Promise((resolve) => {
    execFile(node, args, { maxBuffer: 64 * 1024 * 1024 }, (error) => resolve(error ? (error.code ?? error.signal) : 0));
  });
  const required = parse(readFileSync(join(suite, `requirements/${revision}.yaml`), 'utf8')).server;
  const results = readdirSync(folder);
  const scenarios = required.map((name) => {
    const result = results.find((entry) => new RegExp(`^server-${name}-\\d{4}-`).test(entry));
    return { name, checks: result ? JSON.parse(readFileSync(join(folder, result, 'checks.json'), 'utf8')) : [] };
  });
  return { exitCode, scenarios };
}

describeNeeding('the MCP conformance suite', { 'Node 22 or later (or its path in SYSGATE_TEST_NODE24)': node }, () => {
  let url = '';
  beforeAll(async () => {
    const service = await serveFixtures();
    url = service.url;
    return () => service.close();
  });

  test.each([
    ['2025-11-25', 30, []],
    // That scenario sends an answer before any question was put. It is not believed, so the question is asked.
    ['2026-07-28', 37, ['input-required-result-ignore-extra-params']],
  ])(
    'passes every required server scenario of %s',
    async (revision, count, warned) => {
      const { exitCode, scenarios } = await runScenarios(url, revision);
      const having = (status) => scenarios.filter(({ checks }) => checks.some((check) => check.status === status));
      const failures = scenarios.flatMap(({ name, checks }) =>
        checks.filter(({ status }) => status === 'FAILURE').map((check) => `${name}: ${check.errorMessage}`),
      );
      expect(failures).toEqual([]);
      expect(having('WARNING').map(({ name }) => name)).toEqual(warned);
      expect(new Set([...having('SUCCESS'), ...having('WARNING')]).size).toBe(count);
      expect(exitCode).toBe(0);
    },
    240_000,
  );
});
