import { errorResult, withNotes } from '../../catalog/content.ts';
import type { Handle, Job, JobEnd, KeptOutput } from '../../catalog/job.ts';
import { knownSecrets, maskKnown } from '../../masking/known.ts';
import { Masker, maskOfSameLength } from '../../output/masker.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { WorkerLink } from './link.ts';
import type { GatewaysEnd, Question, Request, RunEnd, ToWorker } from './wire.ts';

interface WorkerJobOptions {
  readonly link: WorkerLink;
  readonly request: Extract<Request, { op: 'run' | 'attach' }>;
  readonly keepOutput: () => KeptOutput | undefined;
  readonly answer?: (question: Question) => Promise<unknown>;
}

/** A call that a worker carries out. Once detached, it goes on there whatever becomes of the gateway. */
export class WorkerJob implements Job {
  readonly result: Promise<JobEnd>;
  readonly #wire: Promise<GatewaysEnd>;
  #latest = '';
  #kept: KeptOutput | undefined;
  /** A worker knows only its own profile's secrets, so the others are masked here, before anything is stored. */
  #masker: Masker | undefined;
  #onDetached = () => {};

  constructor(private readonly options: WorkerJobOptions) {
    this.#wire = options.link.begin(options.request);
    this.result = this.#wire.then((wire) => this.#follow(wire).finally(() => this.#kept?.close()));
  }

  latest(): string {
    return this.#latest;
  }

  stop(): void {
    this.#send({ type: 'stop' });
  }

  detach(): Promise<Handle | undefined> {
    this.#send({ type: 'detach' });
    return new Promise((resolve) => {
      this.#onDetached = () => resolve({ kind: 'worker', profile: this.options.link.address.profile });
      void Promise.allSettled([this.result]).then(() => resolve(undefined));
    });
  }

  /** Until this is called, the worker holds a task's result for the next gateway. */
  release(): void {
    this.#send({ type: 'release' });
  }

  #send(message: ToWorker): void {
    this.#wire.then((wire) => wire.send(message)).catch(() => {});
  }

  async #follow(wire: GatewaysEnd): Promise<JobEnd> {
    const { link, keepOutput } = this.options;
    for (let message = await wire.next(); message; message = await wire.next()) {
      switch (message.type) {
        case 'latest':
          this.#latest = maskKnown(message.text);
          break;
        case 'kept':
          this.#masker ??= new Masker(knownSecrets(), undefined, maskOfSameLength);
          this.#kept ??= keepOutput();
          this.#kept?.write(this.#masker.push(Buffer.from(message.base64, 'base64')));
          break;
        case 'detached':
          this.#onDetached();
          break;
        case 'question':
          void this.#answer(message);
          break;
        case 'failed':
          throw new UserError(message.message);
        case 'done':
          // Only now, since the next gateway is sent whatever this one has held back.
          if (this.#masker) this.#kept?.write(this.#masker.end());
          return this.#endWith(message.value as RunEnd);
      }
    }
    return { result: errorResult(`${link.lostMessage}\n${this.#latest}`.trim()), isUnknown: true };
  }

  /** The worker cannot know that the gateway has kept less than it was sent, as on a full disk. */
  #endWith({ result, advice, ...end }: RunEnd): JobEnd {
    const actual = this.#kept?.advice() ?? 'it could not be kept';
    if (!advice || actual === advice || !this.#masker) return { ...end, result };
    return {
      result: withNotes(result, [`the output was stored otherwise than the text above says; ${actual}.`]),
      ...end,
    };
  }

  async #answer(question: Question): Promise<void> {
    try {
      if (!this.options.answer)
        throw new UserError('The gateway that made this call has stopped. Call the tool again.');
      this.#send({ type: 'answer', value: await this.options.answer(question) });
    } catch (error) {
      this.#send({ type: 'answer', error: messageOf(error) });
    }
  }
}
