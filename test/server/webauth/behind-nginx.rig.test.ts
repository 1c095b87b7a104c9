import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { request } from 'undici';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { HOST, programs, startExample } from '../../rigs/proxy.ts';
import { callText, INITIALIZE, initialize, TRANSPORTS } from './requests.ts';

const tools = [{ name: 'get_slowly', description: 'Take 30 s.', command: 'sleep 30; echo done', timeoutSeconds: 60 }];

describeNeeding('behind nginx, with a 20 s read timeout', programs('nginx'), () => {
  let rig;
  let headers;
  beforeAll(async () => {
    rig = await startExample('nginx/basic.conf', 'password', { tools });
    headers = await rig.credentials('alice');
    return rig.stop;
  });

  test('the SSE endpoint event carries the public path', async () => {
    const response = await fetch(new URL('sse', rig.url), { headers });
    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (/^data: .*\n/m.test(text)) break;
    }
    expect(text).toMatch(/^event: endpoint\ndata: \/gw\/messages\?sessionId=/m);
  });

  test('the public host is accepted with or without a port, and another is refused by name', async () => {
    // Not `fetch`, which ignores a Host header.
    async function ask(host) {
      const options = { method: 'POST', body: INITIALIZE.body, headers: { ...INITIALIZE.headers, ...headers, host } };
      const { statusCode, body } = await request(rig.url, options);
      return `${statusCode} ${await body.text()}`;
    }
    expect(await ask('other.example.test')).toMatch(/^403 .*http\.allowedHosts/);
    for (const host of [HOST, new URL(rig.url).host]) expect(await ask(host)).toMatch(/^200 /);
  });

  test('a 30 s command is answered on each transport, thanks to the keepalives', async () => {
    const quiet = await startExample('nginx/basic.conf', 'password', { tools, limits: { keepaliveSeconds: 60 } });
    onTestFinished(quiet.stop);
    const call = async (kind, { url }) => callText(await connect(kind, url, { headers }), 'get_slowly');
    const control = await connect('http-2026', quiet.url, { headers });
    callText(control, 'get_slowly').catch(() => {});
    const answers = await Promise.all(TRANSPORTS.map((kind) => call(kind, rig)));
    expect(answers).toEqual(['done', 'done', 'done']);
    // Shows that the timeout is in force.
    expect(quiet.proxyOutput()).toContain('upstream timed out');
    expect(rig.proxyOutput()).not.toContain('upstream timed out');
  }, 90_000);
});

describeNeeding('behind nginx, with auth.jwt', programs('nginx'), () => {
  let rig;
  beforeAll(async () => {
    rig = await startExample('nginx/jwt.conf', 'sysgate');
    return rig.stop;
  });

  test('the challenge leads to metadata that carries the public path', async () => {
    const challenge = (await initialize(rig.url)).headers.get('www-authenticate');
    const [, advertised] = challenge.match(/resource_metadata="([^"]+)"/);
    for (const address of [advertised, `${rig.origin}/.well-known/oauth-protected-resource/gw/mcp`]) {
      const metadata = await (await fetch(address)).json();
      expect(metadata).toMatchObject({ resource: rig.url, authorization_servers: [rig.provider.issuer] });
    }
  });

  test('a client finds the provider and gets a token by itself', async () => {
    const authProvider = new ClientCredentialsProvider({
      clientId: 'alice',
      clientSecret: rig.provider.secret,
      expectedIssuer: rig.provider.issuer,
    });
    const client = new Client({ name: 'test', version: '1' });
    onTestFinished(() => client.close());
    await client.connect(new StreamableHTTPClientTransport(new URL(rig.url), { authProvider }));
    expect(await callText(client, 'whoami')).toBe('jwt:alice');
  });
});
