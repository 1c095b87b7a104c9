import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../support/errors.ts';
import { version } from '../../support/package.ts';
import { cutTo } from '../../support/quoting.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import { mayServeOnlySse, rootCauseOf, statusOf } from '../../upstream/faults.ts';
import { ConnectionError, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { printable } from '../output.ts';
import { answerForm, hasTerminal } from '../terminal.ts';
import { adviceOnConnecting, adviceOnStatus } from './advice.ts';
import { endpointOf } from './endpoint.ts';

const MAX_PAGES = 100_000;
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const CONNECT_TIMEOUT_MS = 30_000;

/** Why the server refused. The SDK keeps the body of a 403, but leaves it out of its message. */
function refusalOf(error: unknown): string | undefined {
  if (statusOf(error) !== 403) return undefined;
  try {
    const { message } = JSON.parse((error as { data: { text: string } }).data.text).error;
    return typeof message === 'string' ? `it answered with HTTP 403. ${message}` : undefined;
  } catch {
    return undefined;
  }
}

export function connectionError(label: string, error: unknown): ConnectionError {
  const reason = printable(cutTo(refusalOf(error) ?? messageOf(rootCauseOf(error)), 500));
  const hint = adviceOnConnecting(reason) || adviceOnStatus(statusOf(error));
  return new ConnectionError(`Cannot talk to ${label}: ${reason}${hint}`);
}

async function handshake(transport: Transport, signal: AbortSignal): Promise<Client> {
  // SSE predates the 2026 revision, and on stdio the probe for it would start the program twice.
  const mode = transport instanceof StreamableHTTPClientTransport ? 'auto' : 'legacy';
  const client = new Client({ name: 'sysgate', version }, { versionNegotiation: { mode }, listMaxPages: MAX_PAGES });
  if (hasTerminal()) {
    client.registerCapabilities({ elicitation: { form: {} } });
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      answerForm(params, AbortSignal.any([signal, mcpReq.signal])),
    );
  }
  try {
    // The SDK waits for an SSE endpoint event with neither a time limit nor a signal.
    const connecting = client.connect(transport, { signal }).then(() => true);
    if (!(await inTime(CONNECT_TIMEOUT_MS, unlessAborted(connecting, signal)))) throw new Error('it did not answer');
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

async function overStdio(flags: Flags) {
  const [command, ...args] = flags.command ?? [];
  if (!command) throw new UsageError('--transport stdio needs --command PROGRAM, and --command for each argument.');
  if (flags.transport === 'http' || flags.transport === 'sse') {
    throw new UsageError(`--command starts a stdio server, so it cannot be used with --transport ${flags.transport}.`);
  }
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const env = process.env as Record<string, string>;
  return { label: command, first: new StdioClientTransport({ command, args, env, maxBufferSize: MAX_MESSAGE_BYTES }) };
}

async function overHttp(flags: Flags) {
  const { label, url, options } = await endpointOf(flags);
  const auto = (flags.transport ?? 'auto') === 'auto';
  const sse = new SSEClientTransport(url, options);
  if (flags.transport === 'sse' || (auto && url.pathname.endsWith('/sse'))) return { label, first: sse };
  return { label, first: new StreamableHTTPClientTransport(url, options), fallback: auto ? sse : undefined };
}

export async function connect(flags: Flags, signal: AbortSignal): Promise<{ client: Client; label: string }> {
  const { label, first, fallback }: { label: string; first: Transport; fallback?: Transport } =
    flags.command || flags.transport === 'stdio' ? await overStdio(flags) : await overHttp(flags);
  try {
    return { label, client: await handshake(first, signal) };
  } catch (error) {
    const mayBeSse = fallback && mayServeOnlySse(error);
    const client = mayBeSse && (await handshake(fallback, signal).catch(() => undefined));
    if (client) return { label, client };
    throw connectionError(label, error);
  }
}
