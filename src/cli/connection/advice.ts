import { existsSync } from 'node:fs';
import { GATEWAY_SOCKET } from '../../install/layout.ts';

/** What to do about an HTTP status, as a line to add to a message. Empty for most. */
export function adviceOnStatus(status: unknown): string {
  if (status === 401) {
    return "\nGive a valid token with --token-file, --token or SYSGATE_TOKEN, or a proxy's login with --header.";
  }
  if (status === 502) return '\nA proxy answered, but cannot reach sysgate. Start sysgate, or correct the proxy.';
  return '';
}

/** The same for a connection that could not be made. */
export function adviceOnConnecting(reason: string): string {
  if (/ECONNREFUSED.*:8080$/.test(reason) && existsSync(GATEWAY_SOCKET)) {
    return '\nTo call the service that is installed here, run this as root, with no --server.';
  }
  if (/ECONNREFUSED|ENOENT/.test(reason)) return '\nStart the server, correct its address, or use --config FILE.';
  if (!reason.includes('EACCES')) return '';
  return (
    "\nThe socket is open only to the gateway's own account and root. " +
    'Its group gets in too if the config has "auth", with tokens or a proxy, or "auth: none".'
  );
}
