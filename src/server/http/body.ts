import type { IncomingMessage } from 'node:http';
import { INVALID_REQUEST, isJsonContentType, PARSE_ERROR } from '@modelcontextprotocol/server';
import { Refusal } from './refusal.ts';

/** Deeper values would overflow the stack of whatever validates or serializes them. */
const MAX_DEPTH = 64;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function readJsonBody(req: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (!isJsonContentType(req.headers['content-type'])) {
    throw new Refusal(415, 'Send the body with "Content-Type: application/json".');
  }
  if ((req.headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw new Refusal(415, 'Compressed bodies are not read. Send the body without Content-Encoding.');
  }
  const body = parse(await readBytes(req, maxBytes));
  if (nestsDeeperThan(MAX_DEPTH, body)) {
    throw new Refusal(400, `The body nests more than ${MAX_DEPTH} levels deep. Send flatter JSON.`, INVALID_REQUEST);
  }
  return body;
}

// Express's parser reads an oversized body to its end before it answers; this one answers at once.
function readBytes(req: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () =>
      reject(new Refusal(413, `The body is over ${maxBytes} bytes. Send less, or raise limits.maxBodyBytes.`));
    if (Number(req.headers['content-length']) > maxBytes) return refuse();
    const cutShort = () => reject(new Refusal(400, 'The connection closed before the body ended.'));
    if (req.destroyed) return cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    req.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) return void chunks.push(chunk);
      chunks.length = 0;
      req.removeAllListeners('data');
      refuse();
    });
    req.on('end', () => resolve(Buffer.concat(chunks)));
    req.on('error', cutShort);
  });
}

function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may hold a secret, and refusals are logged.
    throw new Refusal(400, 'The body is not valid JSON in UTF-8.', PARSE_ERROR);
  }
}

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(levels - 1, item));
}
