import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, SdkError, SdkErrorCode, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { WAITS_FOR_RESULT_KEY } from '../../calls/tasks/text.ts';
import { codeOf, NotFoundError, UserError } from '../../support/errors.ts';
import { MAX_TIMER_MS } from '../../support/units.ts';
import { inTime } from '../../support/waiting.ts';
import { closeWhenLinkIsLost } from '../../upstream/lost-link.ts';
import { ConnectionError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { printable } from '../output.ts';
import { connect, connectionError } from './connect.ts';
import type { Connection } from './types.ts';

const GOODBYE_MS = 300;
const METHOD_NOT_FOUND = -32601;
/** Invalid params, which is how MCP says "no such tool or resource", and the older code for a resource. */
const NOT_FOUND = [-32602, -32002];

/** A server may have resources and no templates. */
function noTemplates(error: unknown) {
  if (error instanceof ProtocolError && error.code === METHOD_NOT_FOUND) return { resourceTemplates: [] };
  throw error;
}

/** The connection closed after the request was sent: in the middle of its answer, or before any of it. */
function isLostLink(error: unknown): boolean {
  if (error instanceof SdkError) return error.code === SdkErrorCode.ConnectionClosed;
  return error instanceof Error && ['UND_ERR_SOCKET', 'ECONNRESET'].includes(codeOf(error.cause) ?? '');
}

export async function openRemote(flags: Flags, signal: AbortSignal): Promise<Connection> {
  const { client, label } = await connect(flags, signal);
  closeWhenLinkIsLost(client);
  // A call's time limit is the server's to set.
  const options = { signal, timeout: MAX_TIMER_MS };
  const offers = client.getServerCapabilities() ?? {};

  function explain(error: unknown): never {
    if (isLostLink(error)) {
      throw new ConnectionError(
        `The link to ${label} was lost before the answer came, so the outcome is not known. ` +
          'Look at "sysgate history" before you try again.',
      );
    }
    if (!(error instanceof ProtocolError)) throw connectionError(label, error);
    throw new (NOT_FOUND.includes(error.code) ? NotFoundError : UserError)(printable(error.message));
  }

  return {
    listTools: async () => (offers.tools ? (await client.listTools(undefined, { signal }).catch(explain)).tools : []),
    // Progress notifications keep a proxy from closing a quiet call.
    callTool: (name, args, until = signal) =>
      client
        .callTool(
          { name, arguments: args, _meta: { [WAITS_FOR_RESULT_KEY]: true } },
          { ...options, signal: until, onprogress() {} },
        )
        .catch(explain),
    async listResources() {
      if (!offers.resources) return { resources: [], resourceTemplates: [] };
      const [{ resources }, { resourceTemplates }] = await Promise.all([
        client.listResources(undefined, { signal }),
        client.listResourceTemplates(undefined, { signal }).catch(noTemplates),
      ]).catch(explain);
      return { resources, resourceTemplates };
    },
    readResource: async (uri) => ({ contents: (await client.readResource({ uri }, options).catch(explain)).contents }),
    async close() {
      // The SDK sends a cancellation without waiting for it, and closing would drop it.
      if (signal.aborted) await sleep(GOODBYE_MS);
      const { transport } = client;
      if (transport instanceof StreamableHTTPClientTransport) {
        // A session that cannot be ended expires by itself.
        await inTime(GOODBYE_MS, transport.terminateSession()).catch(() => {});
      }
      await client.close();
    },
  };
}
