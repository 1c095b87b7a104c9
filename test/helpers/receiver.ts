import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** An HTTP server on loopback that collects what it is sent, and answers with the HTML that `pageFor` gives. */
export async function startReceiver(pageFor = (_requests) => '') {
  const requests = [];
  const server = createServer(async (req, res) => {
    requests.push({ method: req.method, url: req.url, headers: req.headers, body: await text(req) });
    res.setHeader('content-type', 'text/html').end(pageFor(requests));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}
