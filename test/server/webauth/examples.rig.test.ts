import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { examples, startExample } from '../../rigs/proxy.ts';
import { callText, INITIALIZE, initialize, TRANSPORTS, WAITING_TOOL } from './requests.ts';
import { EXAMPLES } from './shipped.ts';

const TOOLS = [WAITING_TOOL, { name: 'admin_only', description: 'For admins.', command: 'echo allowed' }];
const FORGERIES = [
  { 'X-Remote-User': 'root', 'X-Remote-Groups': 'admin' },
  { X_Remote_User: 'root', X_Remote_Groups: 'admin', 'X-Remote_User': 'root', 'X-Remote_Groups': 'admin' },
  { 'X-Auth-Request-User': 'root', 'X-Forwarded-Groups': 'admin', OIDC_CLAIM_groups: 'admin' },
];

test('every proxy file is run, here or by the tests of replicas', () => {
  const shipped = readdirSync(examples, { recursive: true }).filter(
    (path) => path.includes('/') && !/^oauth2-proxy\/|\.compose\.yaml$/.test(path),
  );
  const runWithReplicas = 'nginx/replicas.conf';
  expect(shipped.sort()).toEqual([...EXAMPLES.map(([example]) => example), runWithReplicas].sort());
});

for (const [example, check, needs] of EXAMPLES) {
  describeNeeding(example, needs, () => {
    const prefix = check === 'sysgate' ? 'jwt' : 'proxy';
    let rig;
    let alice;
    beforeAll(async () => {
      rig = await startExample(example, check, { tools: TOOLS });
      return rig.stop;
    });
    beforeAll(async () => {
      alice = await rig.credentials('alice');
    });

    test('refuses a caller with no credentials, whoever it claims to be', async () => {
      for (const headers of [{}, ...FORGERIES]) {
        expect((await initialize(rig.url, headers)).status).toBe(401);
        for (const path of ['sse', 'metrics']) {
          expect((await fetch(new URL(path, rig.url), { headers })).status).toBe(401);
        }
      }
    });

    test('reaches a tool as the user, on each transport', async () => {
      for (const kind of TRANSPORTS) {
        const client = await connect(kind, rig.url, { headers: alice });
        expect(await callText(client, 'whoami'), kind).toBe(`${prefix}:alice`);
      }
    });

    test('forged headers change neither the name nor the roles', async () => {
      for (const forged of FORGERIES) {
        const client = await connect('http-2026', rig.url, { headers: { ...alice, ...forged } });
        expect(await callText(client, 'whoami')).toBe(`${prefix}:alice`);
        const { tools } = await client.listTools();
        expect(tools.map(({ name }) => name)).not.toContain('admin_only');
        expect(await callText(client, 'admin_only').catch(String)).toMatch(/admin_only/);
      }
    });

    test('passes progress on while the command still runs', async () => {
      const answers = TRANSPORTS.map(async (kind) => {
        const client = await connect(kind, rig.url, { headers: alice });
        const flag = join(rig.folder, kind);
        return callText(
          client,
          'get_release',
          { flag },
          { onprogress: () => writeFileSync(flag, ''), timeout: 15_000 },
        );
      });
      expect(await Promise.all(answers)).toEqual(TRANSPORTS.map(() => 'released'));
    });

    test("carries a request above nginx's default limit of 1 MiB", async () => {
      const padding = ' '.repeat(2 ** 21);
      expect((await initialize(rig.url, alice, padding)).status).toBe(200);
    });

    if (example === 'traefik/basic.yaml') {
      test("sysgate believes the identity header from Traefik's address alone", async () => {
        async function statusFrom(localAddress) {
          const headers = { ...INITIALIZE.headers, 'X-Remote-User': 'root' };
          const dispatcher = new Agent({ localAddress });
          onTestFinished(() => dispatcher.destroy());
          return (await request(rig.gateway.url, { ...INITIALIZE, method: 'POST', headers, dispatcher })).statusCode;
        }
        expect([await statusFrom('127.0.0.1'), await statusFrom('127.0.0.2')]).toEqual([200, 401]);
      });
    }

    if (check === 'password') {
      test('refuses a wrong password', async () => {
        expect((await initialize(rig.url, { authorization: `Basic ${btoa('alice:wrong')}` })).status).toBe(401);
      });
      return;
    }

    test("gives the token's groups as roles", async () => {
      const client = await connect('http-2026', rig.url, { headers: await rig.credentials('ada') });
      expect(await callText(client, 'admin_only')).toBe('allowed');
    });

    test('refuses a token for another service, and an altered one', async () => {
      const foreign = await rig.provider.token('alice', 'https://other.example.test/');
      const [header, , signature] = (await rig.provider.token('alice', rig.url)).split('.');
      const [, claims] = (await rig.provider.token('ada', rig.url)).split('.');
      for (const token of [foreign, `${header}.${claims}.${signature}`]) {
        expect((await initialize(rig.url, { authorization: `Bearer ${token}` })).status).toBe(401);
      }
    });
  });
}
