import { once } from 'node:events';
import { get } from 'node:http';
import { messageOf, UserError } from '../support/errors.ts';
import { GATEWAY_SOCKET } from './layout.ts';

const WAIT_MS = 30_000;

/** systemd calls the service started once its program runs, which is before it has read its tokens or opened its files. */
export async function requireServing(): Promise<void> {
  const request = get({
    socketPath: GATEWAY_SOCKET,
    path: '/healthz',
    agent: false,
    signal: AbortSignal.timeout(WAIT_MS),
  });
  try {
    const [response] = await once(request, 'response');
    response.resume();
  } catch (error) {
    throw new UserError(`The service does not answer (${messageOf(error)}). "journalctl -u sysgate" says why.`);
  }
}
