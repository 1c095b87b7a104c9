// What the gateway and a worker say to each other: lines of JSON, on one connection for each request.
// A request names an entry of the config and gives its arguments. It never holds a command.
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Basis } from '../../catalog/approval.ts';
import type { Caller } from '../../catalog/context.ts';
import type { JobEnd } from '../../catalog/job.ts';
import type { Arguments, Scalar } from '../../catalog/parameter.ts';
import type { Fingerprint } from '../../masking/fingerprints.ts';

/** A tool's name or a resource's URI, and the digest of its settings as the gateway has them. */
export interface Named {
  readonly name: string;
  readonly digest: string;
  /** The request is for the tool's undo. */
  readonly isUndo?: boolean;
}

/** What a tool's commands get from the gateway. */
export interface Passed {
  /** The gateway's values for the tool's `envVars`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The values of the tool's `secrets`. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** Of all the gateway's secrets, for a tool that masks what it searches. */
  readonly fingerprints?: readonly Fingerprint[];
}

export interface RunRequest extends Named, Passed {
  readonly op: 'run';
  readonly id: string;
  readonly args: Arguments;
  readonly caller: Caller;
  readonly basis?: Basis;
  readonly isTask: boolean;
  readonly isClientsTask: boolean;
}

export interface ResourceRequest extends Named {
  readonly op: 'find' | 'read' | 'staticText' | 'list';
  /** For `list`, the URI to go on after. */
  readonly uri?: string;
  readonly caller: Caller;
}

export type Request =
  | RunRequest
  | ResourceRequest
  | (Named & { readonly op: 'check'; readonly parameter: string; readonly value: Scalar })
  | (Named & Passed & { readonly op: 'beforeApproval'; readonly args: Arguments; readonly caller: Caller })
  | (Named & Passed & { readonly op: 'settle'; readonly id: string })
  /** Starts one of `mcpServers`, with the values of its `secrets` and `envVars`. The connection is then its stdio. */
  | (Named & { readonly op: 'server'; readonly variables: Readonly<Record<string, string>> })
  /** `keptBytes`: how much of the output the gateway has already. */
  | { readonly op: 'attach'; readonly id: string; readonly keptBytes: number }
  | { readonly op: 'examine' };

export type ToWorker =
  | { readonly type: 'request'; readonly request: Request }
  /** `release`: the result is safe with the gateway. */
  | { readonly type: 'stop' | 'detach' | 'release' }
  | { readonly type: 'input'; readonly text: string }
  | { readonly type: 'answer'; readonly value?: unknown; readonly error?: string };

/** What the scratch space's copy tools ask of the gateway. With no `uri`, the list of resources. */
export interface Question {
  readonly type: 'question';
  readonly uri?: string;
}

export type FromWorker =
  /** Sent before anything runs, so a connection that ends without it can be tried again. */
  | { readonly type: 'accepted' }
  /** The worker's copy of the config does not have the entry as the gateway does. */
  | { readonly type: 'stale'; readonly message: string }
  | { readonly type: 'latest'; readonly text: string }
  | { readonly type: 'kept' | 'output'; readonly base64: string }
  | { readonly type: 'detached' }
  | Question
  | { readonly type: 'done'; readonly value?: unknown }
  | { readonly type: 'failed'; readonly message: string };

/** The value of a call's `done`. */
export interface RunEnd extends JobEnd {
  /** What the result says of the kept output, if it was cut. */
  readonly advice?: string;
}

/** One end of a connection. */
export class Wire<In, Out> {
  readonly #lines: AsyncIterator<string>;
  readonly closed: Promise<void>;

  constructor(private readonly socket: Socket) {
    const lines = createInterface({ input: socket }).on('error', () => {});
    this.#lines = lines[Symbol.asyncIterator]();
    this.closed = new Promise((resolve) => socket.on('error', () => {}).once('close', () => resolve()));
    void this.closed.then(() => lines.close());
  }

  /** The next message, or nothing once the other end has gone. */
  async next(): Promise<In | undefined> {
    try {
      const { done, value } = await this.#lines.next();
      return done ? undefined : JSON.parse(value);
    } catch {
      // A connection that broke, perhaps in the middle of a line.
      return undefined;
    }
  }

  /** Resolves with true once the kernel has the message, and with false if the other end has gone. */
  send(message: Out): Promise<boolean> {
    return new Promise((resolve) => this.socket.write(`${JSON.stringify(message)}\n`, (error) => resolve(!error)));
  }

  end(): void {
    this.socket.destroySoon();
  }
}

export type GatewaysEnd = Wire<FromWorker, ToWorker>;
export type WorkersEnd = Wire<ToWorker, FromWorker>;
