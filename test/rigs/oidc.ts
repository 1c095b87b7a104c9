import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import Provider from 'oidc-provider';

const SECRET = 'a-secret-for-tests';
const CONSOLE_CLIENT = 'sysgate-console';

/** The provider's own login page would fetch a font from the internet. */
async function logIn(provider, req, res) {
  const accountId = new URL(req.url, provider.issuer).searchParams.get('user');
  if (!accountId) return res.writeHead(200, { 'content-type': 'text/html' }).end('<form><input name="user"></form>');
  const grant = new provider.Grant({ accountId, clientId: CONSOLE_CLIENT });
  grant.addOIDCScope('openid email');
  await provider.interactionFinished(req, res, { login: { accountId }, consent: { grantId: await grant.save() } });
}

/**
 * A real OpenID provider on loopback, over TLS. `users` maps each name to its groups, if it has any.
 * Tokens come from the client credentials grant, so each user is a client, and its ID is the token's subject.
 * A browser logs in by name alone, and is sent back to `redirectUri`.
 */
export async function startProvider({ cert, key }, users, redirectUri = 'https://console.example.test/') {
  const server = createServer({ cert, key }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `https://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [
      ...Object.keys(users).map((name) => ({
        client_id: name,
        client_secret: SECRET,
        grant_types: ['client_credentials'],
        redirect_uris: [],
        response_types: [],
      })),
      { client_id: CONSOLE_CLIENT, client_secret: SECRET, redirect_uris: [redirectUri] },
    ],
    claims: { openid: ['sub', 'groups'], email: ['email'] },
    conformIdTokenClaims: false,
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.test`, groups: users[sub] }),
    }),
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [SECRET] },
    ttl: { ClientCredentials: 600, AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    extraTokenClaims: (_context, token) => ({ groups: users[token.clientId] }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: '', accessTokenFormat: 'jwt' }),
      },
    },
  });
  const serve = provider.callback();
  server.on('request', (req, res) =>
    req.url.startsWith('/interaction/') ? logIn(provider, req, res) : serve(req, res),
  );

  return {
    issuer,
    secret: SECRET,
    async token(user, resource) {
      const response = await fetch(`${issuer}/token`, {
        method: 'POST',
        headers: { authorization: `Basic ${btoa(`${user}:${SECRET}`)}` },
        body: new URLSearchParams({ grant_type: 'client_credentials', resource }),
      });
      if (!response.ok) throw new Error(`The provider gave no token: ${await response.text()}`);
      return (await response.json()).access_token;
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
