import type { Readable, Writable } from 'node:stream';
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/server';
import { boundedLines } from '../../support/bounded-lines.ts';
import { holdsTooManyValues, nestsTooDeep, TOO_DEEP, TOO_MANY_VALUES } from '../json-limits.ts';
import { misplacedArguments } from '../misplaced-arguments.ts';
import { repairMessage } from '../repair-message.ts';

function idOf(value: unknown): RequestId | null {
  const { id, method } = Object(value);
  return method !== undefined && (typeof id === 'string' || typeof id === 'number') ? id : null;
}

/** One JSON-RPC message a line. The SDK's own transport ignores bad JSON, and drops its calls when input ends. */
export class StdioWire {
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly maxBytes: number,
  ) {}

  /** The well-formed messages, until input ends. Any other line is answered with an error. */
  async *messages(): AsyncGenerator<JSONRPCMessage> {
    for await (const line of boundedLines(this.input, this.maxBytes)) {
      const message = line === undefined ? this.#refuseLongLine() : this.#parse(line.trim());
      if (message) yield message;
      // A client that sends without reading must not fill the memory with answers.
      if (this.output.writableLength > this.maxBytes) await this.flushed();
    }
  }

  write(message: object): void {
    if (this.output.writable) this.output.write(`${JSON.stringify(message)}\n`);
  }

  /** Resolves when all that was written has left the process, or cannot. */
  flushed(): Promise<void> {
    return new Promise((resolve) => this.output.write('', () => resolve()));
  }

  #parse(line: string): JSONRPCMessage | undefined {
    if (line === '') return undefined;
    if (holdsTooManyValues(line)) return this.#refuse(null, ProtocolErrorCode.InvalidRequest, TOO_MANY_VALUES);
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      return this.#refuse(null, ProtocolErrorCode.ParseError, 'The line is not valid JSON. Send one message a line.');
    }
    if (nestsTooDeep(value)) return this.#refuse(idOf(value), ProtocolErrorCode.InvalidRequest, TOO_DEEP);
    const misplaced = misplacedArguments(value);
    if (misplaced) return this.#refuse(idOf(value), ProtocolErrorCode.InvalidRequest, misplaced);
    repairMessage(value, line);
    try {
      return parseJSONRPCMessage(value);
    } catch {
      const advice = 'Send one object with "jsonrpc": "2.0" and a "method".';
      return this.#refuse(
        idOf(value),
        ProtocolErrorCode.InvalidRequest,
        `The line is not a JSON-RPC message. ${advice}`,
      );
    }
  }

  #refuseLongLine(): undefined {
    const message = `The line is longer than ${this.maxBytes} bytes. Send less, or raise limits.maxBodyBytes.`;
    return this.#refuse(null, ProtocolErrorCode.InvalidRequest, message);
  }

  #refuse(id: RequestId | null, code: number, message: string): undefined {
    this.write({ jsonrpc: '2.0', id, error: { code, message } });
  }
}
