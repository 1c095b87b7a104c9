import { existsSync } from 'node:fs';
import { programs } from '../../rigs/proxy.ts';

const apache = { ...programs('apache2'), mod_auth_openidc: existsSync('/usr/lib/apache2/modules/mod_auth_openidc.so') };

/** Each proxy example, with what checks credentials in it and what it needs from the machine. */
export const EXAMPLES = [
  ['nginx/basic.conf', 'password', programs('nginx')],
  ['nginx/oauth2-proxy.conf', 'oauth2-proxy', programs('nginx', 'oauth2-proxy')],
  ['nginx/jwt.conf', 'sysgate', programs('nginx')],
  ['apache/basic.conf', 'password', apache],
  ['apache/openid-connect.conf', 'openidc', apache],
  ['caddy/basic.Caddyfile', 'password', programs('caddy')],
  ['caddy/forward-auth.Caddyfile', 'oauth2-proxy', programs('caddy', 'oauth2-proxy')],
  ['traefik/basic.yaml', 'password', programs('traefik')],
  ['traefik/forward-auth.yaml', 'oauth2-proxy', programs('traefik', 'oauth2-proxy')],
];
