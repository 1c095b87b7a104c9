import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import Provider from 'oidc-provider';

const SECRET = 'a-secret-for-tests';

/**
 * A real OpenID provider on loopback, over TLS. `users` maps each name to its groups, if it has any.
 * Tokens come from the client credentials grant, so each user is a client, and its ID is the token's subject.
 */
export async function startProvider({ cert, key }, users) {
  const server = createServer({ cert, key }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `https://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: Object.keys(users).map((name) => ({
      client_id: name,
      client_secret: SECRET,
      grant_types: ['client_credentials'],
      redirect_uris: [],
      response_types: [],
    })),
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [SECRET] },
    ttl: { ClientCredentials: 600 },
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
  server.on('request', provider.callback());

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
