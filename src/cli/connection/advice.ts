/** What to do about an HTTP status, as a line to add to a message. Empty for most. */
export function adviceOnStatus(status: unknown): string {
  if (status === 401) {
    return "\nGive a valid token with --token-file, --token or SYSGATE_TOKEN, or a proxy's login with --header.";
  }
  if (status === 502) return '\nA proxy answered, but cannot reach sysgate. Start sysgate, or correct the proxy.';
  return '';
}
