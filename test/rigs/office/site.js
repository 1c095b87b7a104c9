// Serves the pages on ports 80 and 443 of the office rig's own network, and logs each request, until stdin closes.
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PAGES } from './pages.js';

const [home] = process.argv.slice(2);

async function answer(request, response) {
  const { hostname: host, pathname: path, search } = new URL(request.url, `http://${request.headers.host}`);
  const fields = Object.fromEntries(new URLSearchParams((await text(request)) || search));
  appendFileSync(join(home, 'requests.jsonl'), `${JSON.stringify({ host, path, fields })}\n`);
  const [title, body] = PAGES[path] ?? ['Not found', ''];
  response.writeHead(PAGES[path] ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
  response.end(`<!doctype html><html lang="en"><title>${title}</title>${body}</html>`);
}

const listening = (server, port) => new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
const identity = { key: readFileSync(join(home, 'site.key')), cert: readFileSync(join(home, 'site.pem')) };
await Promise.all([listening(createServer(answer), 80), listening(createSecureServer(identity, answer), 443)]);
console.log('ready');
process.stdin.resume().on('end', () => process.exit());
