import type { ServerResponse } from 'node:http';

/** Also covers a client that left while its request was being read. */
export function whenClosed(res: ServerResponse, listener: () => void): void {
  if (res.closed) queueMicrotask(listener);
  else res.once('close', listener);
}
