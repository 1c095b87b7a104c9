// The ways to a server. Each tells `onFault` why it has broken before it closes, which the SDK's own do not.
import {
  type FetchLike,
  type JSONRPCMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { boundedLines } from '../support/bounded-lines.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { inTime } from '../support/waiting.ts';
import { MAX_MESSAGE_BYTES, messageTooLong, Pace } from './flood.ts';
import type { Variables } from './plan.ts';
import type { Program } from './program.ts';

/** How long a program that has closed its output gets to exit and say why. */
const EXIT_WAIT_MS = 2000;

type OnFault = (fault: string) => void;

/** Many servers print a banner or a log on stdout. The SDK checks the shape of what is passed on. */
function messageIn(line: string): JSONRPCMessage | undefined {
  if (!line.includes('"jsonrpc"')) return undefined;
  try {
    return JSON.parse(line.trim());
  } catch {
    return undefined;
  }
}

export function stdioTransport(program: Program, onFault: OnFault): Transport {
  const pace = new Pace();
  let isClosed = false;

  async function readToEnd(): Promise<string> {
    for await (const line of boundedLines(pace.read(program.output), MAX_MESSAGE_BYTES)) {
      if (line === undefined) throw messageTooLong();
      const message = isClosed ? undefined : messageIn(line);
      if (message) transport.onmessage?.(message);
    }
    return (await inTime(EXIT_WAIT_MS, program.ending)) ?? 'it closed its output';
  }

  const transport: Transport = {
    start: async () => void readToEnd().catch(messageOf).then(onFault).then(transport.close),
    async send(message) {
      pace.noteRequest();
      program.write(`${JSON.stringify(message)}\n`);
    },
    async close() {
      if (isClosed) return;
      isClosed = true;
      program.stop();
      transport.onclose?.();
    },
  };
  return transport;
}

/** A body is one message, unless it is an event stream, where an empty line ends each. */
async function* bounded(body: AsyncIterable<Uint8Array>, isEventStream: boolean): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of body) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const endsMessage = isEventStream && (bytes.includes('\n\n') || bytes.includes('\n\r\n'));
    size = endsMessage ? 0 : size + chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw messageTooLong();
    yield chunk;
  }
}

async function boundedFetch(onFault: OnFault): Promise<FetchLike> {
  const { Agent, fetch } = (await import('undici')).default;
  // The entry's timeoutSeconds is the only limit on a call. By default, five quiet minutes would end it.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const pace = new Pace();
  return async (url, init) => {
    pace.noteRequest();
    // Node's types describe the same fetch, from another release of undici.
    const response = (await fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
    if (!response.body) return response;
    const isEventStream = response.headers.get('content-type')?.startsWith('text/event-stream') === true;
    const chunks = bounded(isEventStream ? pace.read(response.body) : response.body, isEventStream);
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next().catch((error) => {
          if (error instanceof UserError) onFault(error.message);
          throw error;
        });
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => void chunks.return(undefined).catch(() => {}),
    });
    return new Response(body, response);
  };
}

/** It sends the entry's headers and nothing of any client's. The SDK follows no redirect to another origin. */
export async function httpTransport(
  kind: 'http' | 'sse',
  url: string,
  headers: Variables,
  onFault: OnFault,
): Promise<Transport> {
  const fetch = await boundedFetch((fault) => {
    onFault(fault);
    void transport.close();
  });
  const Kind = kind === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  const transport: Transport = new Kind(new URL(url), { fetch, requestInit: { headers } });
  return transport;
}
