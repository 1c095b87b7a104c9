// A keeper is a Node process that takes over running commands, and goes on after this process has ended. Each command
// travels as three messages: its launcher's two sockets, then the rest. Node sends a message only once the socket
// before it has arrived and is closed here, so by the third the keeper is the only reader.
import { type ChildProcess, fork } from 'node:child_process';
import { Socket } from 'node:net';
import { inTime } from '../support/waiting.ts';
import { identityOf } from './identity.ts';
import type { HandedOver } from './supervise.ts';

/** Short of threads, Node can hang as it starts. */
const READY_MS = 8000;

type SocketName = 'control' | 'lifeline';

type Message<Details> = SocketName | { readonly rest: Omit<HandedOver, SocketName>; readonly details: Details };

export class KeeperProcess {
  private constructor(
    private readonly child: ChildProcess,
    readonly identity: string,
  ) {}

  /** Resolves once the keeper has said that it is ready, or with nothing if it does not. `settings` hold no secret. */
  static async start(program: string, settings: object): Promise<KeeperProcess | undefined> {
    const child = fork(program, [JSON.stringify(settings)], {
      execArgv: ['--v8-pool-size=1'],
      env: { UV_THREADPOOL_SIZE: '1' },
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.unref();
    const isReady = new Promise<boolean>((resolve) => {
      child.once('message', () => resolve(true));
      for (const event of ['error', 'exit']) child.on(event, () => resolve(false));
    });
    const identity = (await inTime(READY_MS, isReady)) && child.pid && identityOf(child.pid);
    if (identity) return new KeeperProcess(child, identity);
    child.kill('SIGKILL');
    return undefined;
  }

  get isConnected(): boolean {
    return this.child.connected;
  }

  /** Resolves when the keeper has the command, or has gone. In that case the command ends with its lifeline. */
  give({ control, lifeline, ...rest }: HandedOver, details: object): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        this.child.off('disconnect', finish);
        control.destroy();
        lifeline.destroy();
        resolve();
      };
      this.child.setMaxListeners(0).on('disconnect', finish);
      this.child.send('control', control, () => {});
      this.child.send('lifeline', lifeline, () => {});
      this.child.send({ rest, details } satisfies Message<object>, finish);
    });
  }

  /** It gets no more commands, and ends with its last. */
  release(): void {
    if (this.child.connected) this.child.disconnect();
  }
}

export const keeperSettings = <Settings>(): Settings => JSON.parse(process.argv[2] ?? '{}');

/** The keeper's side. `keep` must see each command to its end. */
export function receiveCommands<Details>(keep: (command: HandedOver, details: Details) => Promise<void>): void {
  let sockets: Partial<Record<SocketName, Socket>> = {};
  process.on('message', (message: Message<Details>, socket) => {
    if (typeof message === 'string') {
      sockets[message] = (socket as Socket | undefined)?.on('error', () => {});
      return;
    }
    const { control = closedSocket(), lifeline = closedSocket() } = sockets;
    sockets = {};
    void keep({ ...message.rest, control, lifeline }, message.details);
  });
  process.on('disconnect', () => {
    for (const socket of Object.values(sockets)) socket?.destroy();
  });
  process.send?.('ready');
}

/** Stands for a socket whose launcher died on the way. */
const closedSocket = (): Socket => new Socket().destroy();
