import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { spawnProgram } from '../../helpers/server.ts';
import { initialize, openSession, POST_HEADERS } from '../../server/http/rig.ts';
import { gatewayWith, rawStdio } from '../../server/mcp/rig.ts';
import { expectEdge, expectModestPeak, HEAP_CAP, sharedServer, tool } from './rig.ts';

const { maxBodyBytes } = DEFAULT_LIMITS;
const suite = sharedServer({ tools: [tool('T', 'true')] });

const ping = (value) => `{"jsonrpc":"2.0","id":7,"method":"ping","params":{"x":${value}}}`;
const pingOfSize = (bytes) => ping(`"${'x'.repeat(bytes - ping('""').length)}"`);
const pingOfDepth = (levels) => ping('['.repeat(levels - 2) + ']'.repeat(levels - 2));
const pingOfValues = (count) => ping(`[${Array(count - 6).fill(0)}]`);
const outcome = (text) => ({ isError: !text.includes('"result"'), text });

async function overHttp() {
  const headers = { ...POST_HEADERS, ...(await openSession(suite.server.url)) };
  return async (body) => outcome(await (await fetch(suite.server.url, { method: 'POST', body, headers })).text());
}

async function overStdio() {
  const { child, pid } = spawnProgram(['--config', suite.path('sysgate.yaml'), '--transport', 'stdio'], {
    env: HEAP_CAP,
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function exchange(line) {
    child.stdin.write(`${line}\n`);
    const { value } = await lines.next();
    expectModestPeak(pid);
    return outcome(value);
  }
  await exchange(JSON.stringify(initialize));
  return exchange;
}

describe.each([
  ['HTTP', overHttp],
  ['stdio', overStdio],
])('on %s', (_, begin) => {
  test('a message may be maxBodyBytes long, 64 levels deep and hold 100,000 values', async () => {
    const exchange = await begin();
    await expectEdge(maxBodyBytes, (bytes) => exchange(pingOfSize(bytes)), 'limits.maxBodyBytes');
    await expectEdge(64, (levels) => exchange(pingOfDepth(levels)), 'more than 64 levels');
    await expectEdge(100_000, (count) => exchange(pingOfValues(count)), 'more than 100000 values');
    expect((await exchange(pingOfDepth(99_000))).text).toContain('more than 64 levels');
    expect((await exchange(pingOfDepth(maxBodyBytes / 2 - 100))).text).toContain('more than 100000 values');
    expect((await exchange(ping(JSON.stringify('"[,{\\'.repeat(200_000))))).isError).toBe(false);
    expect((await exchange(ping(1))).isError).toBe(false);
  });
});

test('on stdio the refusal of a deep message carries its ID, so that the client does not wait', async () => {
  const { request } = rawStdio(gatewayWith());
  const deep = JSON.parse(pingOfDepth(65)).params;
  expect(await request('ping', deep)).toMatchObject({ id: 1, error: { code: -32600 } });
});
