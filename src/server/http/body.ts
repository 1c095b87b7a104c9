import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { INVALID_REQUEST, isJsonContentType, PARSE_ERROR } from '@modelcontextprotocol/server';
import { Refusal } from '../http-error.ts';
import { holdsTooManyValues, nestsTooDeep, TOO_DEEP, TOO_MANY_VALUES } from '../json-limits.ts';
import { misplacedArguments } from '../misplaced-arguments.ts';
import { repairMessage } from '../repair-message.ts';

/** A body up to this size is read without asking. */
const SMALL_BYTES = 64 * 1024;

/** Sets memory aside for a large body, and calls `goOn` when there is some. */
type Reserve = (bytes: number, goOn: () => void) => void;

const utf8 = new TextDecoder();

const notJson = () => new Refusal(400, 'The body is not valid JSON in UTF-8.', PARSE_ERROR);

export async function readJsonBody(req: IncomingMessage, maxBytes: number, reserve: Reserve): Promise<unknown> {
  if (!isJsonContentType(req.headers['content-type'])) {
    throw new Refusal(415, 'Send the body with "Content-Type: application/json".');
  }
  if ((req.headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw new Refusal(415, 'Compressed bodies are not read. Send the body without Content-Encoding.');
  }
  const bytes = await readBytes(req, maxBytes, reserve);
  if (!isUtf8(bytes)) throw notJson();
  const text = utf8.decode(bytes);
  if (holdsTooManyValues(text)) throw new Refusal(400, TOO_MANY_VALUES, INVALID_REQUEST);
  const body = parse(text);
  if (nestsTooDeep(body)) throw new Refusal(400, TOO_DEEP, INVALID_REQUEST);
  const misplaced = misplacedArguments(body);
  if (misplaced) throw new Refusal(400, misplaced, INVALID_REQUEST);
  repairMessage(body, text);
  return body;
}

// Express's parser reads an oversized body to its end before it answers; this one answers at once.
function readBytes(req: IncomingMessage, maxBytes: number, reserve: Reserve): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () =>
      reject(new Refusal(413, `The body is over ${maxBytes} bytes. Send less, or raise limits.maxBodyBytes.`));
    if (Number(req.headers['content-length']) > maxBytes) return refuse();
    const cutShort = () => reject(new Refusal(400, 'The connection closed before the body ended.'));
    if (req.destroyed) return cutShort();
    const chunks: Buffer[] = [];
    let size = 0;
    req.on('data', (chunk: Buffer) => {
      const hasGrownLarge = size <= SMALL_BYTES && size + chunk.length > SMALL_BYTES;
      size += chunk.length;
      if (hasGrownLarge) {
        req.pause();
        reserve(Number(req.headers['content-length'] ?? maxBytes), () => req.resume());
      }
      if (size <= maxBytes) return void chunks.push(chunk);
      chunks.length = 0;
      req.removeAllListeners('data');
      refuse();
    });
    req.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    req.on('error', cutShort);
  });
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a secret, and refusals are logged.
    throw notJson();
  }
}
