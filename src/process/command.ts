/** A program to run, with everything that it may see. */
export interface Command {
  readonly argv: readonly string[];
  /** Further programs, each reading the output of the one before. */
  readonly pipedTo?: readonly (readonly string[])[];
  /** For a person to read, in place of the last of `argv`: the script as its author wrote it. */
  readonly script?: string;
  /** The whole environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
  readonly stdin?: string;
  readonly timeoutSeconds: number;
}

/** Each of the command's programs, started by these words. */
export function behind(words: readonly string[], command: Command): Command {
  const prefixed = (argv: readonly string[]) => [...words, ...argv];
  return { ...command, argv: prefixed(command.argv), pipedTo: command.pipedTo?.map(prefixed) };
}

/** Receives output. The chunk is valid only during the call. */
export type Sink = (chunk: Buffer) => void;

export interface RunOptions {
  readonly signal: AbortSignal;
  readonly stdout: Sink;
  /** Without it, stderr joins stdout in the order written. */
  readonly stderr?: Sink;
  /** For a command that another limit has admitted, and that is not to wait for a turn. */
  readonly skipsQueue?: boolean;
  /** Whose share of the turns it counts towards. */
  readonly caller?: string;
}

export interface Exited {
  readonly kind: 'exited';
  /** As in a shell, death by a signal is 128 plus its number. */
  readonly code: number;
  /** It left processes running in its session. They are ended. */
  readonly hasLeftProcesses?: boolean;
}

/** `lost`: the supervising shell was killed. */
export type Outcome = Exited | { readonly kind: 'timedOut' | 'cancelled' | 'lost' | 'handedOver' };

/** The one way that commands start. */
export interface Runner {
  run(command: Command, options: RunOptions): Promise<Outcome>;
}
