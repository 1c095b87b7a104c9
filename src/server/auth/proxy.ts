import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import type { Caller } from '../../catalog/context.ts';
import type { ProxyConfig } from '../../config/types.ts';
import { Refusal } from '../http-error.ts';
import { callerOf, isUsableName } from './callers.ts';
import { singleHeader } from './headers.ts';

function textHeader(req: IncomingMessage, name: string): string {
  const bytes = Buffer.from(singleHeader(req, name) ?? '', 'latin1');
  if (!isUtf8(bytes)) throw new Refusal(400, `The ${name} header is not UTF-8. Have the proxy send it as UTF-8.`);
  return bytes.toString();
}

/** The roles that every user gets, and this user's own. */
export function configuredRoles(user: string, { roles, users }: ProxyConfig): string[] {
  const own = Object.hasOwn(users, user) ? users[user] : undefined;
  return [...roles, ...(own ?? [])];
}

/** The caller that a trusted proxy names, if it names one. */
export function proxiedCaller(req: IncomingMessage, proxy: ProxyConfig): Caller | undefined {
  const { userHeader, rolesHeader } = proxy;
  const user = textHeader(req, userHeader);
  // Apache writes "(null)" for a variable that is not set, as where no one has signed in.
  if (user === '' || user === '(null)') return undefined;
  if (!isUsableName(user)) {
    throw new Refusal(400, `The ${userHeader} header is too long or holds a control character. Send a plain name.`);
  }
  const named = rolesHeader ? textHeader(req, rolesHeader).split(',') : [];
  return callerOf('proxy', user, [
    ...configuredRoles(user, proxy),
    ...named.map((role) => role.trim()).filter(Boolean),
  ]);
}
