import { describe, expect, test } from 'vitest';
import { clientOf, gatewayWith, KINDS, watchedResource } from './rig.ts';

async function setUp(kind, limits = {}) {
  const [a, b] = [watchedResource('test://a'), watchedResource('test://b')];
  const rig = gatewayWith({ resources: [a, b] }, limits);
  const client = await clientOf(kind, rig);
  const updates = [];
  client.setNotificationHandler('notifications/resources/updated', ({ params }) => void updates.push(params.uri));
  return { a, b, rig, client, updates };
}

describe.each(KINDS)('%s', (kind) => {
  const modern = kind.endsWith('2026');

  /** Resolves to the function that unsubscribes. */
  async function subscribe(client, ...uris) {
    if (modern) {
      const subscription = await client.listen({ resourceSubscriptions: uris });
      return () => subscription.close();
    }
    for (const uri of uris) await client.subscribeResource({ uri });
    return () => Promise.all(uris.map((uri) => client.unsubscribeResource({ uri })));
  }

  test('tells of changes until the client unsubscribes', async () => {
    const { a, b, client, updates } = await setUp(kind);
    const unsubscribe = await subscribe(client, a.uri);
    // A 2025 client opens its stream for notifications in its own time.
    await expect
      .poll(() => {
        b.change();
        a.change();
        return [...new Set(updates)];
      })
      .toEqual([a.uri]);
    await unsubscribe();
    await expect.poll(() => a.watchers.size).toBe(0);
  });

  test('stops watching when the client leaves', async () => {
    const { a, client } = await setUp(kind);
    await subscribe(client, a.uri);
    expect(a.watchers.size).toBe(1);
    if (kind === 'http-2025') await client.transport.terminateSession();
    await client.close();
    await expect.poll(() => a.watchers.size).toBe(0);
  });

  test('refuses subscriptions past the limit', async () => {
    const { a, b, client } = await setUp(kind, { maxSubscriptions: 1 });
    await expect(subscribe(client, a.uri, b.uri)).rejects.toThrow('limits.maxSubscriptions');
    expect(b.watchers.size).toBe(0);
  });

  test('does not pretend to watch an unknown resource', async () => {
    const { a, client } = await setUp(kind);
    if (!modern) return expect(subscribe(client, 'test://absent')).rejects.toThrow('test://absent');
    const { honoredFilter } = await client.listen({ resourceSubscriptions: [a.uri, 'test://absent'] });
    expect(honoredFilter).toEqual({ resourceSubscriptions: [a.uri] });
  });

  test('tells of a new catalog', async () => {
    const { rig, client } = await setUp(kind);
    const lists = ['prompts', 'resources', 'tools'];
    const changed = new Set();
    for (const list of lists) {
      client.setNotificationHandler(`notifications/${list}/list_changed`, () => void changed.add(list));
    }
    if (modern) await client.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });
    await expect
      .poll(() => {
        rig.gateway.replace(rig.catalog);
        return [...changed].sort();
      })
      .toEqual(lists);
  });
});

test.each(['http-2026', 'stdio-2026'])('%s keeps a watch that a second listener shares', async (kind) => {
  const { a, client, updates } = await setUp(kind);
  const first = await client.listen({ resourceSubscriptions: [a.uri] });
  await client.listen({ resourceSubscriptions: [a.uri] });
  await first.close();
  await client.listTools();
  a.change();
  await expect.poll(() => updates).toContain(a.uri);
});
