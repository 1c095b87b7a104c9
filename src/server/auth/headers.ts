import type { IncomingMessage } from 'node:http';
import { Refusal } from '../http-error.ts';

/** A second copy may be the client's own, which a proxy failed to remove. */
export function singleHeader(req: IncomingMessage, name: string): string | undefined {
  const values = req.headersDistinct[name.toLowerCase()] ?? [];
  if (values.length > 1) throw new Refusal(400, `The ${name} header came more than once. Send it once.`);
  return values[0];
}

export function bearerToken(req: IncomingMessage): string | undefined {
  return /^bearer +(.+)$/i.exec(singleHeader(req, 'Authorization') ?? '')?.[1];
}
