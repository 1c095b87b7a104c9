import { lacksOf } from '../../output/sandbox/lacks.ts';
import type { Sandbox } from '../../output/sandbox/sandbox.ts';
import type { Command } from '../../process/command.ts';
import type { Host } from '../host.ts';

/** This bounds the time that a caller's own script can take to search. */
const MAX_SEARCHED_LENGTH = 4096;

interface Wrapping {
  readonly sandbox: Sandbox;
  /** The entry's command as written. Absent for the shell toolset, whose script is a call's last word. */
  readonly written?: string | readonly string[];
  /** The command to run instead. */
  wrap(command: Command, readsOnly?: boolean): Command;
}

/** `host`, with each command wrapped and each result told of its sandbox. */
export function wrappedHost(host: Host, { sandbox, written, wrap }: Wrapping): Host {
  const lacksIn = (script: string | readonly string[]) => lacksOf(script, sandbox).map(({ message }) => message);
  const knownLacks = written === undefined ? undefined : lacksIn(written);
  return {
    start: (command, options) => host.start(wrap(command), options),
    confine: wrap,
    sandboxOf: ({ argv }) => ({
      sandbox,
      lacks: knownLacks ?? lacksIn(argv.at(-1)?.slice(0, MAX_SEARCHED_LENGTH) ?? ''),
    }),
    runnerFor(caller) {
      const runner = host.runnerFor(caller);
      return { run: (command, options) => runner.run(wrap(command), options) };
    },
    attach: (handle, task, reader) => host.attach(handle, task, reader),
    inspect: (path) => host.inspect(path),
  };
}
