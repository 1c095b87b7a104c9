import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { inTime } from '../../support/waiting.ts';

export const KEEPALIVE = ': keepalive\n\n';

const STREAM_HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

/** What the client of a POST can read: JSON, an event stream, or either. */
export type AnswerForm = 'json' | 'stream' | 'either';

/** How a slow answer begins, and what keeps it alive. JSON may have any whitespace before it. */
export const slowAnswerIn = (form: AnswerForm) =>
  form === 'json'
    ? { headers: { ...STREAM_HEADERS, 'Content-Type': 'application/json' }, keepalive: '\n' }
    : { headers: STREAM_HEADERS, keepalive: KEEPALIVE };

export const eventOf = (json: string): string => `event: message\ndata: ${json}\n\n`;

/** Without the body, which has been read. Its signal aborts if the client leaves early. */
function webRequest({ method, headers }: IncomingMessage, res: ServerResponse): Request {
  const left = new AbortController();
  if (res.destroyed) left.abort();
  res.once('close', () => res.writableEnded || left.abort());
  const request = new Request('http://localhost/mcp', { method, headers: headers as Record<string, string> });
  // Given to the constructor, as the SDK's adapter does, a signal keeps its whole exchange alive through one full
  // garbage collection, and under load the heap then grows to several times its size.
  return Object.defineProperty(request, 'signal', { value: left.signal });
}

/**
 * Serves a Node request with a fetch handler. A slow answer gets keepalives, so that a proxy waits for it: the SDK
 * sends nothing before a call's first message, and starting every answer early would lose the HTTP status of a quick
 * refusal.
 */
export async function relay(
  fetch: (request: Request) => Promise<Response>,
  req: IncomingMessage,
  res: ServerResponse,
  keepaliveMs: number,
  form: AnswerForm,
): Promise<void> {
  const pending = fetch(webRequest(req, res));
  let response = await inTime(keepaliveMs, pending);
  const isSlow = !response;
  const becomesEvent = isSlow ? form !== 'json' : form === 'stream' && response?.status === 200;
  const { headers, keepalive } = slowAnswerIn(form);
  if (!response || becomesEvent) res.writeHead(200, headers);
  else res.writeHead(response.status, Object.fromEntries(response.headers));
  while (!response) {
    res.write(keepalive);
    response = await inTime(keepaliveMs, pending);
  }
  if (response.body && response.headers.get('content-type')?.startsWith('text/event-stream')) {
    // It fails only when the client has left.
    return pipeline(response.body, res).catch(() => {});
  }
  const text = await response.text();
  res.end(becomesEvent && text ? eventOf(text) : text);
}
