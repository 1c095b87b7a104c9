import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { DOCUMENTED_ORIGIN, fromNpm, GREET, serveWithToken, shippedText, userEnvironment } from './rig.ts';

const page = shippedText('docs/clients.md');
const [PACKAGE] = /@modelcontextprotocol\/inspector@[\d.]+/.exec(page);
const [stdio, http, sse] = page.match(/^inspect .*(?= --method tools\/list$)/gm);

const inspector = fromNpm(PACKAGE, 'mcp-inspector');

/** Runs one of the page's commands against a server of the test's own. */
async function commandFor(line) {
  const env = { ...userEnvironment(), INSPECTOR: inspector, SYSGATE_TOKEN: '' };
  const cwd = dirname(configFile({ tools: [GREET] }));
  let command = line;
  if (line !== stdio) {
    expect(line).toContain(DOCUMENTED_ORIGIN);
    const { origin, token } = await serveWithToken({ tools: [GREET] });
    command = line.replace(DOCUMENTED_ORIGIN, origin);
    env.SYSGATE_TOKEN = token;
  }
  return (words, overrides = {}) =>
    runProgram('bash', ['-c', `inspect() { exec "$INSPECTOR" --cli "$@"; }; ${command} ${words}`], {
      cwd,
      env: { ...env, ...overrides },
    });
}

test('the docs and `npm run inspect` name one version', () => {
  expect(shippedText('scripts/inspect.js')).toContain(`'${PACKAGE}'`);
});

describeNeeding('the MCP Inspector', { [`${PACKAGE} from the npm registry`]: Boolean(inspector) }, () => {
  test.each(Object.entries({ stdio, http, sse }))('lists and calls a tool over %s', async (_, line) => {
    const inspect = await commandFor(line);
    // --strict fails on a schema that some clients cannot use.
    const listed = await inspect('--method tools/list --strict');
    expect(listed.code, listed.stderr).toBe(0);
    expect(JSON.parse(listed.stdout).tools.map(({ name }) => name)).toContain('Greet');

    const called = await inspect('--method tools/call --tool-name Greet --tool-arg who=Ada');
    expect(called.code, called.stderr).toBe(0);
    expect(JSON.parse(called.stdout).content).toEqual([{ type: 'text', text: 'Hello, Ada' }]);
  });

  test.each(Object.entries({ http, sse }))('is refused over %s with a wrong token', async (_, line) => {
    const inspect = await commandFor(line);
    const refused = await inspect('--method tools/list --stored-auth-only', { SYSGATE_TOKEN: 'wrong' });
    expect(refused.code).not.toBe(0);
    expect(refused.stderr).toMatch(/auth_required|401/);
  });
});
