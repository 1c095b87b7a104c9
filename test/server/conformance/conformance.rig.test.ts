import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { openGateway } from '../../../src/app/wiring.ts';
import { serveHttp } from '../../../src/server/http/serve.ts';
import { projectRoot, tempFolder } from '../../helpers/files.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { fixturePrompts, fixtureTools } from './fixtures.ts';

const suite = join(projectRoot, 'node_modules/@modelcontextprotocol/conformance');
const node = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.SYSGATE_TEST_NODE24;

const THROWING_TOOLS = ['protocol_error_job', 'confirm_delete', 'multi_input'];

async function serveFixtures() {
  const ignore = () => {};
  const error = (fields, message) => THROWING_TOOLS.includes(fields.tool) || console.error(fields, message);
  const log = { debug: ignore, info: ignore, warn: ignore, error };
  const {
    live,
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
  const service = await serveHttp({ gateway, live, log, vet() {} });
  return { url: service.url, close: () => service.close().then(close) };
}

/** Runs a revision's scenarios, and returns the exit code and the checks of each that it requires or that is about tasks. */
async function runScenarios(url, revision) {
  const folder = tempFolder();
  const args = [join(suite, 'dist/index.js'), 'server', '--url', url, '--requirements', revision, '-o', folder];
  const exitCode = await new Promise((resolve) => {
    execFile(node, args, { maxBuffer: 64 * 1024 * 1024 }, (error) => resolve(error ? (error.code ?? error.signal) : 0));
  });
  const required = parse(readFileSync(join(suite, `requirements/${revision}.yaml`), 'utf8')).server;
  const results = readdirSync(folder);
  const withChecks = (name) => {
    const result = results.find((entry) => new RegExp(`^server-${name}-\\d{4}-`).test(entry));
    return { name, checks: result ? JSON.parse(readFileSync(join(folder, result, 'checks.json'), 'utf8')) : [] };
  };
  const aboutTasks = results.flatMap((entry) => entry.match(/(?<=^server-)tasks-[a-z-]+(?=-\d{4}-)/) ?? []);
  return { exitCode, scenarios: required.map(withChecks), taskScenarios: aboutTasks.map(withChecks) };
}

/** The IDs of the checks that failed, if any did. */
function outcomeOf(checks) {
  const failed = checks.filter(({ status }) => status === 'FAILURE').map(({ id }) => id);
  if (failed.length > 0) return failed;
  return checks.some(({ status }) => status === 'SUCCESS') ? 'passed' : 'skipped';
}

const TASK_SCENARIOS = {
  'tasks-capability-negotiation': 'passed',
  'tasks-dispatch-and-envelope': 'passed',
  'tasks-mrtr-composition': 'passed',
  'tasks-request-headers': 'passed',
  'tasks-request-state-removal': 'passed',
  'tasks-wire-fields': 'passed',
  // The suite itself skips it.
  'tasks-status-notifications': 'skipped',
  // A tool that throws gives an isError result, never a protocol error.
  'tasks-lifecycle': ['sep-2663-tasks-get-status-failed'],
  // A call asks its questions before it becomes a task.
  'tasks-mrtr-input': ['sep-2663-tasks-get-status-input-required', 'tasks-mrtr-partial-fulfillment'],
  // No tool requires the extension: a client without it gets the text handle.
  'tasks-required-task-error': ['sep-2663-server-returns-missing-capability-when-required'],
};

describeNeeding('the MCP conformance suite', { 'Node 22 or later (or its path in SYSGATE_TEST_NODE24)': node }, () => {
  let url = '';
  beforeAll(async () => {
    const stateDir = mkdtempSync(join(tmpdir(), 'sysgate-state-'));
    vi.stubEnv('STATE_DIRECTORY', stateDir);
    const service = await serveFixtures();
    url = service.url;
    return () => service.close().finally(() => removeFolder(stateDir));
  });

  test.each([
    ['2025-11-25', 30, [], {}],
    // That scenario sends an answer before any question was put. It is not believed, so the question is asked.
    ['2026-07-28', 37, ['input-required-result-ignore-extra-params'], TASK_SCENARIOS],
  ])(
    'passes every required server scenario of %s',
    async (revision, count, warned, taskOutcomes) => {
      const { exitCode, scenarios, taskScenarios } = await runScenarios(url, revision);
      const having = (status) => scenarios.filter(({ checks }) => checks.some((check) => check.status === status));
      const failures = scenarios.flatMap(({ name, checks }) =>
        checks.filter(({ status }) => status === 'FAILURE').map((check) => `${name}: ${check.errorMessage}`),
      );
      expect(failures).toEqual([]);
      expect(having('WARNING').map(({ name }) => name)).toEqual(warned);
      expect(new Set([...having('SUCCESS'), ...having('WARNING')]).size).toBe(count);
      expect(exitCode).toBe(0);
      expect(Object.fromEntries(taskScenarios.map(({ name, checks }) => [name, outcomeOf(checks)]))).toEqual(
        taskOutcomes,
      );
    },
    240_000,
  );
});
