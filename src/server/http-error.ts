import type { ServerResponse } from 'node:http';

const SERVER_ERROR = -32000;

/** A request turned away before it reaches MCP. Thrown by any step, and answered as a JSON-RPC error. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: number;

  constructor(status: number, message: string, code = SERVER_ERROR) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function sendRefusal(res: ServerResponse, { status, code, message }: Refusal): void {
  res.writeHead(status, { 'Content-Type': 'application/json', 'X-Content-Type-Options': 'nosniff' });
  res.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }));
}
