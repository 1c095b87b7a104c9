import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import { type GatewaysEnd, type Request, Wire } from './wire.ts';

/** A worker that is just exiting drops a connection, and the next attempt starts a new worker. */
const ATTEMPTS = 4;
const START_MS = 60_000;

interface WorkerAddress {
  readonly profile: string;
  readonly socketPath: string;
  readonly unit: string;
}

async function open(path: string, owner: string): Promise<Socket> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    const isForbidden = codeOf(error) === 'EACCES';
    const fix = isForbidden
      ? 'Only the service and root can; call the service with --server.'
      : 'Run "sysgate install".';
    throw new UserError(`Cannot reach ${owner} (${messageOf(error)}). Nothing was run. ${fix}`);
  }
}

/** Has the workers' copies of the config written anew. Resolves with what is wrong with the config, if anything is. */
export async function renewCopies(copierPath: string): Promise<string> {
  return (await text(await open(copierPath, "the copier of the workers' config"))).trim();
}

/** The gateway's way to one profile's worker. */
export class WorkerLink {
  readonly #sockets = new Set<Socket>();

  constructor(
    readonly address: WorkerAddress,
    private readonly renew: () => Promise<string>,
    private readonly whyClosed?: string,
  ) {}

  /** A link to the same worker that refuses every request. */
  closed(reason: string): WorkerLink {
    return new WorkerLink(this.address, this.renew, reason);
  }

  /** A connection on which the worker has accepted `request`. If this throws, nothing was run. */
  async begin(request: Request): Promise<GatewaysEnd> {
    if (this.whyClosed) throw new UserError(this.whyClosed);
    const { profile, socketPath, unit } = this.address;
    let faults: string | undefined;
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const socket = await open(socketPath, `the worker of the profile "${profile}"`);
      this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
      const wire: GatewaysEnd = new Wire(socket);
      void wire.send({ type: 'request', request });
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        socket.destroy();
      }, START_MS);
      const reply = await wire.next().finally(() => clearTimeout(timer));
      if (reply?.type === 'accepted') return wire;
      wire.end();
      if (isLate) break;
      if (reply?.type === 'failed') throw new UserError(reply.message);
      if (reply?.type !== 'stale') continue;
      if (faults !== undefined) throw new UserError(`${reply.message}\n${faults}`.trim());
      faults = await this.renew();
    }
    throw new UserError(`The worker of the profile "${profile}" did not start. "journalctl -u ${unit}" says why.`);
  }

  /** For a request that has one answer. */
  async ask<Answer>(request: Request, signal?: AbortSignal): Promise<Answer> {
    const wire = await this.begin(request);
    const end = () => wire.end();
    signal?.addEventListener('abort', end);
    if (signal?.aborted) end();
    const reply = await wire.next();
    signal?.removeEventListener('abort', end);
    end();
    if (reply?.type === 'done') return reply.value as Answer;
    signal?.throwIfAborted();
    throw new UserError(reply?.type === 'failed' ? reply.message : this.lostMessage);
  }

  /** The worker stops the calls that have not detached. */
  close(): void {
    for (const socket of this.#sockets) socket.destroySoon();
  }

  get lostMessage(): string {
    const { profile, unit } = this.address;
    return `The worker of the profile "${profile}" stopped before it gave a result, so the outcome is not known. "journalctl -u ${unit}" says why.`;
  }
}
