import { existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll } from 'vitest';
import { hashToken } from '../../src/support/token-hash.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { removeFolder } from '../helpers/live-folder.ts';
import { startAnyServer } from '../helpers/quick.ts';
import { connect } from '../helpers/server.ts';
import { taskIdIn, textCalls } from '../helpers/tasks.ts';

export const tokenOf = (name) => `the-token-of-${name}-for-tests`;
export const bearer = (name) => ({ authorization: `Bearer ${tokenOf(name)}` });

/** ops and ci call tools. lead approves and sees everything. dba approves only Backup. admin does all of it. */
const PEOPLE = {
  ops: ['operator'],
  ci: ['operator'],
  lead: ['lead'],
  dba: ['dba'],
  admin: ['operator', 'lead'],
};

export const tokensOf = (people = PEOPLE) =>
  Object.entries(people).map(([name, roles]) => ({ name, roles, sha256: hashToken(tokenOf(name)) }));

export const ROLES = {
  operator: { tools: ['*'] },
  lead: { approve: ['*'], history: 'all' },
  dba: { approve: ['Backup'] },
};

/** Adds marker, who approves only Mark and sees no history. */
export const WITH_MARKER = {
  auth: { tokens: tokensOf({ ...PEOPLE, marker: ['marker'] }) },
  roles: { ...ROLES, marker: { approve: ['Mark'] } },
};

export const TOOLS = [
  {
    name: 'Mark',
    command: 'tee -a runs',
    stdin: '{{word}}\n',
    parameters: ['word'],
    workingDir: '.',
    confirm: true,
  },
  {
    name: 'Echo',
    command: 'printf "%s %s" {{text}} {{key}}',
    parameters: ['text', { name: 'key', secret: true, default: 'unset' }],
  },
  { name: 'Follow', command: 'touch feed; tail -f feed', workingDir: '.', async: true, timeoutSeconds: 120 },
].map((tool) => ({ description: 'A test.', ...tool }));

const MORE_TOOLS = [
  { name: 'Count', command: 'seq 25000', readOnly: true },
  { name: 'Backup', command: 'false' },
  {
    name: 'Tail',
    command:
      'until grep -qx END -- {{name}}; do sleep 0.1; done &\ntail -n +1 -s 0.1 --pid $! -f -- {{name}} | grep -vx --line-buffered END',
    parameters: [{ name: 'name', type: 'word' }],
    ...{ workingDir: '.', async: true, concurrency: 9, timeoutSeconds: 120 },
  },
].map((tool) => ({ description: 'A test.', ...tool }));

const specWith = (spec) => ({
  console: true,
  stateDir: 'state',
  audit: { file: 'audit.jsonl', outputBytes: 4096 },
  auth: { tokens: tokensOf() },
  roles: ROLES,
  tools: TOOLS,
  ...spec,
});

export function editSpec({ config }, changes) {
  const { spec } = JSON.parse(readFileSync(config, 'utf8'));
  writeFileSync(config, JSON.stringify({ spec: { ...spec, ...changes } }));
}

/** A server with a console, an audit file, and a token for each of PEOPLE. Each run of Mark adds its word to `runs()`. */
export const startTeam = (spec = {}, { files = {}, env = {} } = {}) =>
  serveTeam(configFile(specWith(spec), files), env);

/** One team for the tests of a suite. Its members are there once the suite has started. No task outlasts its test. */
export function teamForSuite(specOf = (_folder) => ({}), files = {}) {
  const team = {
    /** For the last test of a suite: a server that is started in a test ends with it. */
    async restart() {
      await team.server.stop();
      Object.assign(team, await serveTeam(team.config));
    },
  };
  beforeAll(async () => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sysgate-test-')));
    const spec = specWith({ tools: [...TOOLS, ...MORE_TOOLS], limits: { callsPerMinute: 0 }, ...specOf(folder) });
    const all = { ...files, 'sysgate.yaml': JSON.stringify({ spec }) };
    for (const [name, text] of Object.entries(all)) writeFileSync(join(folder, name), text);
    Object.assign(team, await serveTeam(join(folder, 'sysgate.yaml')));
    return async () => {
      await team.server.stop();
      removeFolder(folder);
    };
  });
  afterEach(async () => {
    for (const [, id] of (await team.page('lead', 'tasks')).matchAll(/tasks\/(\w+)\/cancel/g)) {
      await fetch(`${team.origin}/console/tasks/${id}/cancel`, { method: 'POST', headers: bearer('lead') });
    }
  });
  return team;
}

async function serveTeam(config, env = {}) {
  const folder = dirname(config);
  const server = await startAnyServer(config, { env });
  const { origin } = new URL(server.url);
  const linesOf = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8').trim().split('\n') : [];

  /** A tools-only client. `ask` calls Mark, and gives the ID under which it waits. */
  async function clientOf(name) {
    const call = textCalls(await connect('http-2026', server, { headers: name ? bearer(name) : {} }));
    return {
      call,
      ask: async (word) => taskIdIn(await call('Mark', { word })),
      end: (taskID) => call('TaskStatus', { taskID, waitSeconds: 20 }),
    };
  }

  /** A GET, or a POST if there is a body. */
  async function api(name, path, body = undefined) {
    const headers = { ...(name && bearer(name)), 'content-type': 'application/json' };
    const response = await fetch(`${origin}/api/${path}`, {
      headers,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, ...(await response.json()) };
  }

  return {
    ...{ config, folder, server, origin, clientOf, api },
    runs: () => linesOf('runs'),
    audit: () =>
      linesOf('audit.jsonl')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    remote: (name, ...args) => runCli([...args, '--server', origin], { env: { SYSGATE_TOKEN: tokenOf(name) } }),
    local: (args, variables = {}) => runCli([...args, '--config', config], { env: { SUDO_USER: '', ...variables } }),
    page: async (name, path) =>
      (await fetch(`${origin}/console/${path}`, { headers: name ? bearer(name) : {} })).text(),
  };
}
