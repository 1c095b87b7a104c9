// A host is a transport: it starts a command, passes on its bytes, finds it again, stops it, and looks at paths.
// command-job.ts makes a result of those bytes, and fan-out.ts one result of many hosts.
import type { Caller } from '../catalog/context.ts';
import type { Handle, JobEnd, TaskName } from '../catalog/job.ts';
import type { SavedCapture } from '../output/capture.ts';
import type { ResultFormat } from '../output/format.ts';
import type { SandboxFacts } from '../output/sandbox/notes.ts';
import type { Command, Outcome, Runner, RunOptions } from '../process/command.ts';

/** Where a command's output goes, and the signal that stops it. A host keeps trying to deliver that stop. */
export type Reader = Pick<RunOptions, 'stdout' | 'stderr' | 'signal'>;

export interface StartOptions extends RunOptions {
  /** Names the command on its host. Letters, digits and dashes, and not to be guessed. */
  readonly id: string;
  /** For a host that writes a task's output to its own disk, and so must mask it. */
  readonly format: Pick<ResultFormat, 'secrets' | 'output'>;
  /** Whether the call has become a task by now. */
  isTask(): boolean;
  /** Whether it keeps its turn after it has detached. */
  readonly holdsTurn?: boolean;
}

/** What a detaching command needs of whoever has read its output so far. */
export interface Detaching {
  readonly task: TaskName;
  /** For a host that keeps the output from this byte on, which is where `attach` starts. */
  markOffset(): void;
  /** For a host that reads the rest of the output in another process. What this gives may hold secrets. */
  handOverReading(): { format: ResultFormat; capture: SavedCapture };
}

export type Ending =
  | Outcome
  /** `unknown`: it may or may not have done its work. `skipped`: it never started. */
  | { readonly kind: 'unknown' | 'skipped'; readonly reason: string }
  /** The process that took over the reading has made the result. */
  | { readonly kind: 'recorded'; readonly end: JobEnd };

/** One command on a host. */
export interface Execution {
  /** Rejects, with a UserError, only where nothing was run. */
  readonly ending: Promise<Ending>;
  /** Lets it go on without this gateway. Resolves with nothing if it cannot, or ends first. */
  detach(detaching: Detaching): Promise<Handle | undefined>;
  /** What would find it again as things stand, even if the host has yet to confirm that it keeps it. */
  handle?(): Handle | undefined;
  /** True while it waits for a turn to start. */
  isQueued?(): boolean;
  /** True while its host does not answer. */
  isOutOfReach?(): boolean;
  /** The last lines of its output, once another process reads it. */
  latest?(): string | undefined;
  /** Lets go of what the host has kept of it. */
  release?(): void;
}

export interface PathFacts {
  /** With every link followed. The end of the path need not exist. */
  readonly realPath: string;
  /** Absent if nothing is there. */
  readonly kind?: 'file' | 'directory';
}

/** A place where commands run. Each kind passes the tests in test/hosts/contract.ts. */
export interface Host {
  start(command: Command, options: StartOptions): Execution;
  /** Finds the command that gave `handle` when it detached, perhaps from another gateway. It starts nothing. */
  attach(handle: Handle, task: TaskName, reader: Reader): Execution;
  /** For a driver that reads a command's output itself. Its commands count towards `caller`'s share of the turns. */
  runnerFor(caller: Caller): Runner;
  /** What is at an absolute path there. Gives nothing where the path cannot be followed. */
  inspect(path: string, signal?: AbortSignal): Promise<PathFacts | undefined>;
  /** A handle for a command that has yet to be started with this ID, as in a rollout's later batches. */
  handleFor?(id: string): Handle;
  /** For a host with a profile: a command that has that profile's rights, or only those to read, wherever it is started here. */
  confine?(command: Command, readsOnly: boolean): Command;
  /** What a result should say of the sandbox in which this command runs. */
  sandboxOf?(command: Command): SandboxFacts;
}
