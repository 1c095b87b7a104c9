// One change on one machine, from its lock to its record. script/change.sh has the steps.
import { errorResult, type ToolResult, textOf, textResult } from '../catalog/content.ts';
import { CommandJob } from '../hosts/command-job.ts';
import type { Part, PartEnd } from '../hosts/part.ts';
import { OutcomeUnknown } from '../hosts/ssh/unreachable.ts';
import { FileRefusal } from '../linux/files/file-refusal.ts';
import { Changed } from '../linux/files/write.ts';
import type { ResultFormat } from '../output/format.ts';
import type { Command } from '../process/command.ts';
import { runAndCollect } from '../process/run-and-collect.ts';
import { unlessAborted } from '../support/waiting.ts';
import { finish } from './finish.ts';
import type { About, FollowUps, Share } from './maker.ts';
import { type Plan, scriptCommand } from './plan.ts';
import { changeIn, guardPlan, quickReport } from './report.ts';
import { outcomeText } from './wording.ts';

/** The script's exit codes for a file that is not as it was seen, and for any other refusal. */
const [HAS_CHANGED, REFUSED] = [75, 125];
/** For the lock, and for saving and writing files. */
const FILE_SECONDS = 300;
/** A host that has been locked is asked for this long after it should have put the change back. */
const PATIENCE_SECONDS = 30;

/** The script has refused, and its exit code must not pass for that of the command, which never ran. */
function refusalIn(result: ToolResult): ToolResult {
  const reason = textOf(result).replace(`The command failed with exit code ${REFUSED}.\n`, '');
  return errorResult(reason.startsWith('Nothing was run') ? reason : `Nothing was run: ${reason}`);
}

/** A job that cannot outlive its gateway or worker. If that stops, the guard finishes the change or puts it back. */
export class ChangeJob implements Part {
  readonly result: Part['result'];
  readonly #stopping = new AbortController();
  #command: CommandJob | undefined;
  #status = '';
  #isTask = false;

  constructor(
    readonly share: Share,
    work: (job: ChangeJob) => Part['result'],
  ) {
    this.result = unlessAborted(share.turn, this.signal).then(() => work(this));
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  latest(): string {
    return [this.#command?.latest(), this.#status].filter(Boolean).join('\n');
  }

  stop(): void {
    this.#stopping.abort();
    this.#command?.stop();
  }

  async detach(): Promise<undefined> {
    this.#isTask = true;
    this.#command?.keepAllOutput();
  }

  /** Writes or restores files. Throws a FileRefusal if nothing was touched. `text` is what a success is to say. */
  async changeFiles(change: FileChange, text: (outcome: string, isMade: boolean) => string): Promise<PartEnd> {
    const { site } = this.share;
    const command = scriptCommand('make', await this.#planFor(change), FILE_SECONDS, change.content);
    const first = await runAndCollect(site.runner, command, this.signal).catch((error) => {
      if (error instanceof OutcomeUnknown) return undefined;
      throw error;
    });
    const code = first?.outcome.kind === 'exited' ? first.outcome.code : undefined;
    if (code === HAS_CHANGED) throw new Changed();
    if (code === REFUSED) throw new FileRefusal(first?.stderr.trim().replace(/\.$/, '') || 'it could not be written');
    return this.#finish(change, code === undefined, (outcome, isMade) => textResult(text(outcome, isMade)));
  }

  /** Runs a tool's own command, whose output is the result. */
  async runCommand(change: CommandChange): Promise<PartEnd> {
    const { site, context, output } = this.share;
    const { command, format } = change;
    const plan = { ...(await this.#planFor(change)), action: 'command', good_code: format.ignoreExitCodes };
    const script = scriptCommand('make', { ...plan, command: site.confine(command) }, command.timeoutSeconds);
    this.#command = CommandJob.start(site.host, {
      command: async () => ({ command: script, sandbox: site.sandboxOf?.(command) }),
      format: output.share(format),
      keepOutput: output.keepOutput,
      caller: context.caller.name,
    });
    if (this.#isTask) this.#command.keepAllOutput();
    const { result, exitCode } = await this.#command.result;
    const end = await this.#finish(change, exitCode === undefined, (outcome, isMade) => {
      // Right after a failure, the words of a command that went well would read as the last word.
      const heading = isMade || result.isError ? '' : '\nBefore all that, the command had printed:';
      const told = outcome ? textResult(outcome + heading).content : [];
      return { ...result, content: isMade ? [...result.content, ...told] : [...told, ...result.content] };
    });
    if (exitCode === REFUSED && end.change?.state === 'unchanged') return { ...end, result: refusalIn(result) };
    // Beside a change that was put back, the command's own 0 would read as a success.
    return end.outcome === 'ok' || exitCode !== 0 ? { ...end, exitCode } : end;
  }

  async #planFor({ about, followUps, plan }: PlannedChange): Promise<Plan> {
    const { site, context } = this.share;
    const storage = await site.storage(this.signal);
    this.signal.throwIfAborted();
    const names = { key: site.keyOf(context.call.id), lock: followUps.lock, about: JSON.stringify(about) };
    return { ...storage, ...guardPlan(followUps, about, site), ...names, ...plan };
  }

  async #finish(
    { about, followUps }: PlannedChange,
    mayStartLate: boolean,
    resultOf: (outcome: string, isMade: boolean) => ToolResult,
  ): Promise<PartEnd> {
    const { site, context } = this.share;
    const { armedSeconds } = site.remote ?? {};
    this.#status = 'Checking the change.';
    const finishing = {
      ...{ signal: this.signal, mayStartLate },
      guardPlan: guardPlan(followUps, about, site),
      patienceSeconds: (armedSeconds ?? 0) + (followUps.verifySeconds ?? 0) + PATIENCE_SECONDS,
    };
    const quick = mayStartLate ? undefined : await quickReport(site, context.call.id);
    const finished = quick ?? (await finish(site, context.call.id, finishing));
    const change = changeIn(finished, about, site);
    const isUnknown = change.state === 'unknown';
    const text = outcomeText(finished, this.signal.aborted, about.isReversible ? armedSeconds : undefined);
    if (isUnknown) return { outcome: 'unknown', result: errorResult(text), isUnknown, change };
    const result = resultOf(text, change.state === 'made');
    const isError = result.isError || change.state !== 'made';
    return { outcome: isError ? 'error' : 'ok', result: isError ? { ...result, isError } : result, change };
  }
}

interface PlannedChange {
  readonly about: About;
  readonly followUps: FollowUps;
  /** What else the script must know: the files, and what is expected of them. */
  readonly plan: Plan;
}

interface FileChange extends PlannedChange {
  readonly content?: Buffer;
}

interface CommandChange extends PlannedChange {
  readonly command: Command;
  readonly format: ResultFormat;
}
