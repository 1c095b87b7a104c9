import { describe, expect, test } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { initialize, open, openSession, refusal, rpc, send } from '../../server/http/rig.ts';
import { LIGHT_LOAD, LIMITS as limits, sharedServer, times } from './rig.ts';

const resources = times(limits.pageSize + 1, (index) => ({ uri: `test://r/${index}`, content: 'x' }));

describe('with the defaults', () => {
  const choices = [...times(100, (index) => `a${index}`), 'b'];
  const prompts = [{ name: 'p', template: '{{x}}', parameters: [{ name: 'x', enum: choices }] }];
  // With no auth, each of the connections below would be looked up in the kernel's table.
  const suite = sharedServer({ resources, prompts, auth: 'none' });

  test('maxSubscriptions', async () => {
    const subscribe = ({ uri }) => suite.client.subscribeResource({ uri });
    for (const resource of resources.slice(0, limits.maxSubscriptions)) await subscribe(resource);
    await expect(subscribe(resources.at(-1))).rejects.toThrow('limits.maxSubscriptions');
  });

  test('pageSize', async () => {
    const list = (params) => suite.client.request({ method: 'resources/list', params });
    const first = await list({});
    expect(first.resources).toHaveLength(limits.pageSize);
    expect((await list({ cursor: first.nextCursor })).resources).toHaveLength(1);
  });

  test('a search gives 100 resources', async () => {
    const search = async (query) => (await suite.call('SearchResources', { query })).text.split('\n');
    expect(await search('r/[0-9]{1,2}$')).toHaveLength(100);
    expect((await search('r/([0-9]{1,2}|100)$')).slice(100)).toEqual(['There are more: narrow the query.']);
  });

  test('a completion has 100 values', async () => {
    const complete = async (value) =>
      (await suite.client.complete({ ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'x', value } }))
        .completion;
    expect(await complete('a')).toMatchObject({ values: { length: 100 }, hasMore: false });
    expect(await complete('')).toMatchObject({ values: { length: 100 }, hasMore: true });
  });

  test('past maxSessions an idle session makes room, and with none idle a new one is refused', async () => {
    const { url } = suite.server;
    await suite.client.transport.terminateSession();
    await suite.client.close();
    const idle = await openSession(url);
    const ping = async () => (await send(url, { body: rpc(1, 'ping'), headers: idle })).status;
    const listen = async () => expect((await open(new URL('sse', url))).status).toBe(200);
    for (let count = 1; count < limits.maxSessions; count++) await listen();
    expect(await ping()).toBe(200);
    await listen();
    expect(await ping()).toBe(404);
    expect(await refusal(url, { body: initialize })).toMatchObject({
      status: 503,
      message: expect.stringContaining('limits.maxSessions'),
    });
  });
});

// The allowance refills as time passes, so only a low rate has an edge that a test can find.
test('with a low callsPerMinute, one call more is refused', async () => {
  const config = configFile({ resources: resources.slice(0, 1), limits: { callsPerMinute: 3 } });
  const client = await connect('http-2025', await startAnyServer(config, LIGHT_LOAD));
  const list = () => client.callTool({ name: 'ListResources' });
  for (let count = 0; count < 3; count++) expect((await list()).isError).toBeFalsy();
  expect((await list()).content[0].text).toContain('limits.callsPerMinute');
});

test("a socket's path has 107 bytes", async () => {
  const listenAt = (size) =>
    startAnyServer(configFile({ resources }), {
      listen: `unix:${`${tempFolder()}/`.padEnd(size, 's')}`,
      ...LIGHT_LOAD,
    });
  await listenAt(107);
  await expect(listenAt(108)).rejects.toThrow('at most 107 bytes');
});
