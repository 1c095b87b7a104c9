import { inTime } from '../../support/waiting.ts';

export const KEEPALIVE = Buffer.from(': keepalive\n\n');

export const STREAM_HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

async function* events(pending: Promise<Response>, intervalMs: number): AsyncGenerator<Uint8Array> {
  let response: Response | undefined;
  while (!response) {
    yield KEEPALIVE;
    response = await inTime(intervalMs, pending);
  }
  if (!response.body) return;
  if (response.headers.get('content-type')?.startsWith('text/event-stream')) yield* response.body;
  else yield Buffer.from(`event: message\ndata: ${await response.text()}\n\n`);
}

/**
 * Turns a slow answer into an event stream with keepalives, so that a proxy waits for it. The SDK sends nothing
 * before a call's first message, and streaming every answer would lose the HTTP status of a quick refusal.
 */
export async function keptAlive(pending: Promise<Response>, intervalMs: number): Promise<Response> {
  const quick = await inTime(intervalMs, pending);
  return quick ?? new Response(events(pending, intervalMs), { headers: STREAM_HEADERS });
}
