import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

/** Stands for whoever has not been let in yet. */
const STRANGERS = '';

/**
 * The open connections, by the caller who last used each. When there is one too many, an idle one of whoever holds the
 * most is closed, so that neither silent strangers nor one caller can keep the others out.
 */
export class Connections {
  /** Each with its latest response. The longest unused come first. */
  readonly #byCaller = new Map<string, Map<Socket, ServerResponse | undefined>>();
  readonly #callers = new Map<Socket, string | undefined>();

  constructor(
    private readonly max: number,
    private readonly onFull: () => void,
  ) {}

  accept(socket: Socket): void {
    if (this.#callers.size >= this.max && !this.#makeRoom()) return void socket.destroy();
    this.#assign(socket, STRANGERS);
    socket.once('close', () => this.#forget(socket));
  }

  /** `caller` has been let in on this connection, which is busy until `res` ends. */
  claim(socket: Socket, caller: string, res: ServerResponse): void {
    if (this.#callers.has(socket)) this.#assign(socket, caller, res);
  }

  /** Without authentication all clients are one caller, so none of them gives way to another. */
  keep(socket: Socket): void {
    if (this.#callers.get(socket) === undefined) return;
    this.#forget(socket);
    this.#callers.set(socket, undefined);
  }

  #assign(socket: Socket, caller: string, res?: ServerResponse): void {
    this.#forget(socket);
    this.#callers.set(socket, caller);
    this.#byCaller.set(caller, (this.#byCaller.get(caller) ?? new Map()).set(socket, res));
  }

  #forget(socket: Socket): void {
    const caller = this.#callers.get(socket);
    this.#callers.delete(socket);
    if (caller === undefined) return;
    const held = this.#byCaller.get(caller);
    held?.delete(socket);
    if (held?.size === 0) this.#byCaller.delete(caller);
  }

  #makeRoom(): boolean {
    this.onFull();
    const mostFirst = [...this.#byCaller.values()].sort((a, b) => b.size - a.size);
    for (const held of mostFirst) {
      for (const [socket, res] of held) {
        if (res && !res.closed) continue;
        this.#forget(socket);
        socket.destroy();
        return true;
      }
    }
    return false;
  }
}
