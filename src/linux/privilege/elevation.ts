import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import type { Outcome, Runner, Sink } from '../../process/command.ts';
import type { Requester } from '../../support/limiter.ts';
import { argvFor } from './methods.ts';
import { type Report, ReportReader } from './reports.ts';
import { WRAPPER } from './scripts.ts';
import type { PrivilegedCommand } from './types.ts';

/** The wait for a person and the command each have a limit of their own, so the runner's is only a last resort. */
const MAX_WAIT_SECONDS = 24 * 3600;

export interface Surroundings extends Requester {
  readonly runner: Runner;
  readonly env: Readonly<Record<string, string>>;
  readonly stdout: Sink;
  readonly stderr: Sink;
}

type Event = Exclude<Report, { kind: 'started' }> | { readonly kind: 'ended'; readonly outcome: Outcome };

/** A running sudo, su or pkexec, and the two-way line to it. */
export class Elevation {
  readonly #abandon = new AbortController();
  readonly #over = new AbortController();
  readonly #reports: Event[] = [];
  readonly #reader: ReportReader;
  readonly #ended: Promise<Outcome>;
  #wake = () => {};
  #line: number | undefined;
  /** The process that is, or will be, at the password prompt. */
  #pid: number | undefined;

  constructor(request: PrivilegedCommand, { runner, env, signal, caller, stdout, stderr }: Surroundings) {
    const tag = `sysgate-${randomBytes(6).toString('hex')}`;
    this.#reader = new ReportReader(tag, request.method === 'su' ? 'Password: ' : undefined, this.#take, stderr);
    const command = {
      argv: ['bash', '-c', WRAPPER, tag, ...argvFor(request, tag, env)],
      // Prompts and refusals are recognised by their English words.
      env: { ...env, LC_ALL: 'C' },
      cwd: '/',
      timeoutSeconds: request.timeoutSeconds + MAX_WAIT_SECONDS,
    };
    const either = AbortSignal.any([signal, this.#abandon.signal]);
    const options = { signal: either, caller: caller?.name, stdout, stderr: this.#reader.write };
    this.#ended = runner.run(command, options).finally(() => {
      this.#reader.end();
      if (this.#line !== undefined) closeSync(this.#line);
      this.#line = this.#pid = undefined;
      this.#over.abort();
    });
    this.#ended.catch(() => {});
  }

  /** Aborts when the program has ended. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  get complaint(): string {
    return this.#reader.complaint;
  }

  async next(): Promise<Event> {
    for (;;) {
      const report = this.#reports.shift();
      if (report) return report;
      const outcome = await new Promise<Outcome | undefined>((resolve, reject) => {
        this.#wake = () => resolve(undefined);
        this.#ended.then(resolve, reject);
      });
      if (outcome) return { kind: 'ended', outcome };
    }
  }

  send(text: string): void {
    if (this.#line !== undefined) writeSync(this.#line, text);
  }

  /** Given a chance to react, sudo and su would have PAM count the unanswered prompt as a failed login. */
  killAtPrompt(): void {
    try {
      if (this.#pid !== undefined) process.kill(this.#pid, 'SIGKILL');
    } catch {
      // It has gone, or is out of reach and will see its stdin end.
    }
  }

  /** Closes the line, on which the privileged side ends whatever it runs. */
  async abandon(): Promise<void> {
    this.#abandon.abort();
    await this.#ended.catch(() => {});
  }

  readonly #take = (report: Report): void => {
    if (report.kind !== 'started') {
      this.#reports.push(report);
      this.#wake();
      return;
    }
    this.#pid = report.pid;
    try {
      this.#line = openSync(`/proc/${report.wrapperPid}/fd/5`, constants.O_RDWR | constants.O_NONBLOCK);
    } catch {
      // The program has failed already, and its exit tells why.
    }
  };
}
