import { randomUUID } from 'node:crypto';
import { errorResult } from '../catalog/content.ts';
import type { Handle, KeptOutput, TaskName } from '../catalog/job.ts';
import { knownSecrets } from '../masking/known.ts';
import { Capture, type SavedCapture } from '../output/capture.ts';
import type { ResultFormat } from '../output/format.ts';
import { commandEnd, unknownResult } from '../output/result.ts';
import type { Command } from '../process/command.ts';
import type { Ending, Execution, Host, Reader, StartOptions } from './host.ts';
import type { Part } from './part.ts';

export interface Prepared {
  readonly command: Command;
  /** In place of the format's own. */
  readonly fields?: ResultFormat['fields'];
  /** For a command that brings its sandbox along. */
  readonly sandbox?: ResultFormat['sandbox'];
}

interface JobRequest extends Pick<StartOptions, 'caller' | 'skipsQueue' | 'holdsTurn'> {
  /** A function may first wait for a rollout's turn, or ask the host about its files. */
  readonly command: Command | ((signal: AbortSignal) => Promise<Prepared>);
  readonly format: ResultFormat;
  keepOutput(): KeptOutput | undefined;
}

/** What a handle holds, beside its host's own part, so that another gateway can go on reading. */
interface ReadSoFar {
  /** Without its secrets, which the host masks. */
  readonly format: ResultFormat;
  /** The output from before it detached, and how much of the call's kept output that was. */
  readonly capture?: SavedCapture;
  readonly keptBytes: number;
  /** That output was too long for the handle. */
  readonly lacksStart?: boolean;
}

/** For a command whose output another process reads. */
const NOT_READ: ResultFormat = {
  name: '',
  output: 'raw',
  timeoutSeconds: 0,
  ignoreExitCodes: [],
  maxStdoutBytes: 0,
  maxStderrBytes: 0,
  secrets: [],
};

/** A command on any host, with its output captured, masked and made into a result. */
export class CommandJob implements Part {
  readonly result: Part['result'];
  readonly #id = randomUUID();
  readonly #stopping = new AbortController();
  /** Resolves with nothing if the command is never started. */
  readonly #started: Promise<Execution | undefined>;
  #execution: Execution | undefined;
  #isTask = false;
  #readSoFar: ReadSoFar | undefined;

  static start(host: Host, { command, format, keepOutput, ...turns }: JobRequest): CommandJob {
    return new CommandJob(host, format, new Capture(format, keepOutput), (job) => {
      const start = (prepared: Prepared) => job.#start(prepared, turns);
      return typeof command === 'function' ? command(job.#stopping.signal).then(start) : start({ command });
    });
  }

  /** `keepOutput` opens the task's kept output, cut back to its first `after` bytes: the rest is read again. */
  static attach(
    host: Host,
    handle: Handle,
    task: TaskName,
    keepOutput: (after: number) => KeptOutput | undefined = () => undefined,
  ): CommandJob {
    const { format = NOT_READ, capture: saved, keptBytes = 0, lacksStart } = handle as Partial<ReadSoFar>;
    const capture = new Capture(format, () => keepOutput(keptBytes), saved);
    capture.keep();
    if (lacksStart) capture.sinks.stdout(Buffer.from('[... the first output went with its gateway ...]\n'));
    return new CommandJob(host, format, capture, (job) => host.attach(handle, task, job.#reader));
  }

  private constructor(
    private readonly host: Host,
    private format: ResultFormat,
    private readonly capture: Capture,
    begin: (job: CommandJob) => Execution | Promise<Execution>,
  ) {
    const starting = (async () => {
      const begun = begin(this);
      this.#execution = begun instanceof Promise ? await begun : begun;
      return this.#execution;
    })();
    this.#started = starting.catch(() => undefined);
    this.result = starting
      .then(({ ending }) => ending)
      .then(
        (ending) => this.#endWith(ending),
        (error) => {
          capture.finish();
          throw error;
        },
      );
  }

  latest(): string {
    return this.#execution?.latest?.() ?? this.capture.latest();
  }

  isQueued(): boolean {
    return this.#execution?.isQueued?.() === true;
  }

  isOutOfReach(): boolean {
    return this.#execution?.isOutOfReach?.() === true;
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** For a task whose command is not to outlive the gateway. */
  keepAllOutput(): void {
    this.capture.keep();
  }

  async detach(task: TaskName): Promise<Handle | undefined> {
    const { capture } = this;
    this.#isTask = true;
    capture.keep();
    const execution = this.#execution ?? (await this.#started);
    const handle = await execution?.detach({
      task,
      markOffset: () => {
        this.#readSoFar = { format: this.#storedFormat, capture: capture.save(), keptBytes: capture.keptBytes };
      },
      handOverReading: () => ({
        format: { ...this.format, secrets: [...this.format.secrets, ...knownSecrets()] },
        capture: capture.handOver(),
      }),
    });
    return handle && { ...handle, ...this.#readSoFar };
  }

  handle(maxBytes: number): Handle | undefined {
    const handle = this.#execution ? this.#execution.handle?.() : this.host.handleFor?.(this.#id);
    const read = this.#readSoFar ?? { format: this.#storedFormat, keptBytes: 0 };
    const fits = JSON.stringify(read.capture ?? '').length <= maxBytes;
    return handle && { ...handle, ...read, ...(!fits && { capture: undefined, lacksStart: true }) };
  }

  release(): void {
    this.#execution?.release?.();
  }

  get #reader(): Reader {
    return { ...this.capture.sinks, signal: this.#stopping.signal };
  }

  get #storedFormat(): ResultFormat {
    return { ...this.format, secrets: [] };
  }

  #start({ command, sandbox, fields = this.format.fields }: Prepared, turns: Partial<StartOptions>): Execution {
    const format = { ...this.format, fields, sandbox: sandbox ?? this.host.sandboxOf?.(command) };
    this.format = format;
    return this.host.start(command, { ...turns, ...this.#reader, id: this.#id, format, isTask: () => this.#isTask });
  }

  async #endWith(ending: Ending): Part['result'] {
    const { format, capture } = this;
    switch (ending.kind) {
      case 'recorded':
        return ending.end;
      case 'skipped':
        capture.finish();
        return { outcome: 'skipped', result: errorResult(ending.reason) };
      case 'unknown':
        return { outcome: 'unknown', result: unknownResult(ending.reason, format, capture) };
      default:
        return commandEnd(format, ending, capture);
    }
  }
}
