import { EXIT, UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import type { Connection } from './types.ts';

function refuseUnused(flags: Flags, names: readonly (keyof Flags)[], target: string): void {
  const unused = names.find((name) => flags[name] !== undefined);
  const flag = unused?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (flag) throw new UsageError(`--${flag} cannot be used with ${target}. Leave one of them out.`);
}

async function open(flags: Flags, signal: AbortSignal): Promise<Connection> {
  if (flags.config !== undefined) {
    refuseUnused(flags, ['server', 'command', 'transport', 'token', 'tokenFile', 'header'], '--config');
    return (await import('./local.ts')).openLocal(flags, signal);
  }
  if (flags.command) refuseUnused(flags, ['server', 'token', 'tokenFile', 'header'], '--command');
  refuseUnused(flags, ['tmpdir', 'stateDir'], 'a server, only with --config');
  return (await import('./remote.ts')).openRemote(flags, signal);
}

/** Runs `use` against what the flags name. SIGINT or SIGTERM cancels the work; a second one ends us at once. */
export async function withConnection(
  flags: Flags,
  use: (connection: Connection, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  const cancel = (signal: NodeJS.Signals) => controller.abort(signal);
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  let connection: Connection | undefined;
  try {
    connection = await open(flags, controller.signal);
    controller.signal.throwIfAborted();
    await use(connection, controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    await connection?.close();
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
  }
  if (controller.signal.aborted) {
    process.exitCode = controller.signal.reason === 'SIGINT' ? EXIT.interrupted : EXIT.terminated;
  }
}
