import { closeSync, constants, openSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config, ConfigFlags } from '../config/types.ts';
import type { Log } from '../support/log.ts';
import { version } from '../support/package.ts';
import { guardExposure } from './exposure.ts';
import { localCaller } from './local-caller.ts';
import { createLogger } from './logger.ts';
import { supervision } from './supervision.ts';
import { type OpenGateway, openGateway } from './wiring.ts';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT'] as const;
const STDOUT_FLUSH_MS = 3000;
const STDERR_FLUSH_MS = 250;
/** A shell passes SIGHUP on to its jobs just before it gives up the terminal. */
const SECOND_LOOK_MS = 1000;

interface Service {
  /** Resolves when the only client has gone. */
  readonly ended?: Promise<unknown>;
  close(): Promise<void>;
}

/** Serves until a stop signal, the loss of its terminal or, on stdio, the end of input. Then it ends the process. */
export async function serve(flags: ConfigFlags): Promise<void> {
  // Node starts its threads for files at their first use, and aborts if the limit on processes has been reached by then.
  await stat('/');
  const log = await createLogger({ verbose: flags.verbose });
  const opening = openGateway(flags, log);
  // From the start, since a SIGHUP would otherwise kill a gateway that is still loading.
  process.on('SIGHUP', () =>
    opening.then(
      ({ live }) => live.requestReload(),
      () => {},
    ),
  );
  const parts = await opening;
  const { config, close } = parts;
  followConfig(parts, log);
  // The listeners stay, since a second signal would otherwise kill the gateway and orphan its commands.
  const signalled = new Promise<string>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
    // A server with its log redirected, as under nohup, is meant to outlast the terminal.
    if (config.transport === 'stdio' || process.stderr.isTTY) onHangup(() => resolve('terminal closed'));
  });
  try {
    const service = await (config.transport === 'stdio' ? startStdio(parts, log) : startHttp(parts, log));
    const reason = await (service.ended
      ? Promise.race([signalled, service.ended.then(() => 'end of input')])
      : signalled);
    log.info({ reason }, 'Stopping');
    await stopServing(parts, service);
  } finally {
    await close();
  }
  await Promise.all([flush(process.stdout, STDOUT_FLUSH_MS), flush(process.stderr, STDERR_FLUSH_MS)]);
  // Output that nobody reads would keep the process alive.
  process.exit(0);
}

/** Takes up each edit of the config, its `verbose` too. */
export function followConfig({ config, live }: OpenGateway, log: { level: string }): void {
  const follow = ({ verbose }: Config) => {
    log.level = verbose ? 'debug' : 'info';
  };
  follow(config);
  live.onReload(follow);
  live.watch();
}

export async function stopServing({ live, audit }: OpenGateway, service?: Service): Promise<void> {
  live.stop();
  audit.beginStopping();
  await service?.close();
}

export async function startStdio(
  { gateway, config }: OpenGateway,
  log: Log,
  streams?: { input: Readable; output: Writable },
): Promise<Service> {
  const { serveOverStdio } = await import('../server/mcp/stdio.ts');
  const service = serveOverStdio({
    gateway,
    caller: { ...localCaller(), isOnStdio: true },
    log,
    limits: config.limits,
    ...streams,
  });
  log.info({ config: config.file, version }, 'Serving on stdio');
  return service;
}

export async function startHttp(parts: OpenGateway, log: Log): Promise<Service & { readonly url: string }> {
  const { gateway, live, pending } = parts;
  const { serveHttp } = await import('../server/http/serve.ts');
  const service = await serveHttp({
    gateway,
    live,
    log,
    vet: (reaches) => guardExposure(live, reaches, log),
    supervise: (authentication) => supervision(parts, authentication, log),
  });
  pending.serveWebAt(service.url);
  log.info(
    { url: service.url, console: pending.consoleUrl(live.config), config: live.config.file, version },
    'Listening',
  );
  return service;
}

async function flush(stream: Writable, milliseconds: number): Promise<void> {
  if (stream.writableLength === 0 || !stream.writable) return;
  await Promise.race([new Promise((resolve) => stream.write('', resolve)), sleep(milliseconds)]);
}

function hasControllingTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}

/** Calls `listener` on a SIGHUP that means the controlling terminal has gone, not on one that asks for a reload. */
function onHangup(listener: () => void): void {
  if (!hasControllingTerminal()) return;
  const look = () => {
    if (!hasControllingTerminal()) listener();
  };
  process.on('SIGHUP', () => {
    look();
    setTimeout(look, SECOND_LOOK_MS).unref();
  });
}
