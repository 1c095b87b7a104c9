// A declared tool with `preview`, `saves`, `verify`, `undo` or `lock`. changes/ has the mechanism.
import { createHash } from 'node:crypto';
import { isAbsolute, normalize } from 'node:path';
import { maskSecrets } from '../catalog/arguments.ts';
import { textOf } from '../catalog/content.ts';
import type { CallContext } from '../catalog/context.ts';
import type { Arguments } from '../catalog/parameter.ts';
import type { Tool } from '../catalog/tool.ts';
import { ChangeJob } from '../changes/make.ts';
import {
  type ChangeMaker,
  DEFAULT_VERIFY_SECONDS,
  type FollowUps,
  mentionsReload,
  type Share,
} from '../changes/maker.ts';
import { scriptCommand } from '../changes/plan.ts';
import { asPreview } from '../changes/preview.ts';
import type { Site } from '../changes/site.ts';
import { changingTool } from '../changes/tool.ts';
import type { ToolConfig } from '../config/types.ts';
import { CommandJob } from '../hosts/command-job.ts';
import { Capture } from '../output/capture.ts';
import { commandLineOf } from '../output/command-line.ts';
import type { ResultFormat } from '../output/format.ts';
import { commandEnd } from '../output/result.ts';
import type { Command } from '../process/command.ts';
import { digestOf } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { expandHome } from '../support/paths.ts';
import { COMMAND_HEADING } from '../support/source-lines.ts';
import { unlessAborted } from '../support/waiting.ts';
import { holdingPaths } from './checked-paths/index.ts';
import { checkedOn } from './on-hosts.ts';
import type { EntryScope } from './scope.ts';
import { scriptSender } from './sent-script.ts';
import { compileText } from './template/text.ts';
import type { Compiled, Invocation } from './template/types.ts';

/** The most of a preview's output that an approver is shown. */
const MAX_PREVIEW_BYTES = 256 * 1024;

type Key = 'command' | 'preview' | 'verify' | 'undo';

/** What tool.ts has made of the entry. */
export interface CompiledEntry {
  formatFor(args: Arguments): ResultFormat;
  readonly programs: Readonly<Record<Key, Compiled<Invocation> | undefined>>;
  /** Gives a program the tool's variables, secrets and folder. */
  commandOf(key: Key, args: Arguments, caller: string): Command;
}

/** A value cannot lead out of the folder that the config names. */
function pathToSave(path: string): string {
  const namesFile = isAbsolute(path) && !path.endsWith('/') && !/\/\/|\/\.\.?(\/|$)|\0/.test(path);
  if (namesFile) return normalize(path);
  throw new UserError(
    `Cannot save ${JSON.stringify(path)}: it must be a file's whole path, with no "..". Nothing was run.`,
  );
}

function hintOn(failure: string, written: string): string {
  if (/Read-only file system/.test(failure)) return '\nA preview can write only temporary files, as those from mktemp.';
  const mayHaveFoundChanges = /\bdiff\b/.test(written) && /exit code 1\./.test(failure);
  return mayHaveFoundChanges
    ? '\ndiff exits with 1 if files differ. In the config, put "|| test $? = 1" after it.'
    : '';
}

class DeclaredMaker implements ChangeMaker {
  readonly journal: ChangeMaker['journal'];
  readonly #saves: Compiled<string>[];
  readonly #senders = new Map<Key, (command: Command) => Command>();

  constructor(
    readonly entry: ToolConfig,
    private readonly tool: Tool,
    private readonly compiled: CompiledEntry,
    scope: EntryScope,
  ) {
    const { saves = [], verify, undo } = entry;
    const paths = saves.filter(Boolean).map((path) => (entry.hosts ? path : expandHome(path)));
    this.#saves = paths.map((path) => scope.checked('saves', compileText(path, entry.parameters)));
    for (const key of ['command', 'preview', 'verify', 'undo'] as const) {
      const command = entry[key];
      if (command && entry.hosts) this.#senders.set(key, scriptSender({ ...entry, command }, scope));
    }
    const isReversible = saves.length > 0 || undo !== undefined;
    if (isReversible || verify) {
      this.journal = {
        isReversible,
        followUps: ({ args, caller }, site, id) => this.#followUps(args, caller, site, id),
      };
    }
  }

  readonly format = (args: Arguments): ResultFormat => this.compiled.formatFor(args);

  async examine(given: Arguments, site: Site, context: CallContext) {
    const args = await this.#checked(given, site, context.signal);
    const saved = this.#saves.map(({ render }) => pathToSave(render(args)));
    const { previews, basis } = await this.#preview(args, site, context);
    const saving = saved.length > 0 ? [{ step: 'save', command: saved.join(', ') } as const] : [];
    return { previews, basis, followUps: [...saving, ...this.#shown(args)] };
  }

  start(given: Arguments, share: Share) {
    if (!this.journal) return this.#startBehindGate(given, share);
    const { isReversible } = this.journal;
    const { site, context } = share;
    const caller = context.caller.name;
    return new ChangeJob(share, async (job) => {
      const args = await this.#checked(given, site, job.signal);
      const open = Object.entries(args).filter(([name]) => !this.tool.parameters[name]?.secret);
      return job.runCommand({
        about: { tool: this.entry.name, caller, args: Object.fromEntries(open), isReversible },
        followUps: this.#followUps(args, caller, site, context.call.id),
        plan: { ...(await this.#gate(args, share)), file: this.#saves.map(({ render }) => pathToSave(render(args))) },
        command: this.#command('command', args, caller, site, context.call.id),
        format: this.format(args),
      });
    });
  }

  /** With nothing to put back or verify, it is one command, which can outlive the gateway as any other can. */
  #startBehindGate(given: Arguments, share: Share): CommandJob {
    const { site, context, output } = share;
    const { call, caller } = context;
    return CommandJob.start(site.host, {
      format: output.share(this.format(given)),
      keepOutput: output.keepOutput,
      caller: caller.name,
      skipsQueue: call.isTask && !call.isClientsTask,
      holdsTurn: call.isClientsTask,
      command: async (signal) => {
        await unlessAborted(share.turn, signal);
        const args = await this.#checked(given, site, signal);
        const own = this.#command('command', args, caller.name, site);
        const [command, sandbox] = [site.confine(own), site.sandboxOf?.(own)];
        const gate = { ...(await this.#gate(args, share)), lock: this.entry.lock && this.#lock };
        if (!gate.preview && !gate.lock) return { command, sandbox };
        const plan = { ...(await site.storage(signal)), ...gate, command };
        return { command: scriptCommand('gate', plan, own.timeoutSeconds), sandbox };
      },
    });
  }

  get #lock(): string {
    const { lock, name } = this.entry;
    return lock ? `named-${lock}` : `tool-${digestOf(name).slice(0, 12)}`;
  }

  /** The preview runs again under the lock, if a person has approved what it gave. */
  async #gate(args: Arguments, { site, context, approved }: Share): Promise<{ approved?: string; preview?: Command }> {
    const digest = approved();
    if (!digest) return {};
    const own = this.#command('preview', args, context.caller.name, site);
    return { approved: digest, preview: await asPreview(own, this.#writtenPreview, site) };
  }

  /** Without the tool's `source`. */
  get #writtenPreview(): string {
    return [this.entry.preview].flat().join(' ').split(COMMAND_HEADING).at(-1) ?? '';
  }

  async #preview(args: Arguments, site: Site, { caller, signal }: CallContext) {
    if (!this.entry.preview) return { previews: [], basis: '' };
    const own = this.#command('preview', args, caller.name, site);
    const format = {
      ...this.format(args),
      output: 'text',
      mask: true,
      ignoreExitCodes: [],
      emptyResult: '(no output)',
    };
    // Masks may be longer than what they hide, and must not have a preview cut that is within the bound.
    const bounded = { ...format, maxStdoutBytes: 3 * MAX_PREVIEW_BYTES, sandbox: site.sandboxOf?.(own) };
    const [capture, hash] = [new Capture(bounded, () => undefined), createHash('sha256')];
    let bytes = 0;
    const stdout = (chunk: Buffer) => {
      bytes += chunk.length;
      hash.update(chunk);
      capture.sinks.stdout(chunk);
    };
    const command = await asPreview(own, this.#writtenPreview, site);
    const outcome = await site.host.runnerFor(caller).run(command, { signal, stdout });
    const { result } = await commandEnd(bounded, outcome, capture);
    const text = textOf(result);
    if (result.isError)
      throw new UserError(`Nothing was run, since its preview failed. ${text}${hintOn(text, this.#writtenPreview)}`);
    const preview = { kind: 'text', text, ...(bytes > MAX_PREVIEW_BYTES && { isCut: true }) } as const;
    return { previews: [preview], basis: hash.digest('hex') };
  }

  #checked(args: Arguments, { remote }: Site, signal: AbortSignal): Promise<Arguments> | Arguments {
    return remote ? checkedOn(remote.host, this.entry, args, signal) : args;
  }

  #command(key: Key, args: Arguments, caller: string, { remote }: Site, id?: string): Command {
    const own = this.compiled.commandOf(key, args, caller);
    const env = { ...own.env, ...(id && { SYSGATE_CHANGE: id }), ...(remote && { SYSGATE_HOST: remote.name }) };
    const command = { ...own, env };
    return holdingPaths(this.#senders.get(key)?.(command) ?? command, this.entry, args);
  }

  #shown(args: Arguments): FollowUps['shown'] {
    return (['verify', 'undo'] as const).flatMap((step) => {
      const invocation = this.compiled.programs[step]?.render(maskSecrets(args, this.tool.parameters));
      // The tool's `source` is shown with its command already.
      const script = invocation?.script?.split(COMMAND_HEADING).at(-1);
      return invocation ? { step, command: commandLineOf({ ...invocation, script }) } : [];
    });
  }

  #followUps(args: Arguments, caller: string, site: Site, id: string): FollowUps {
    const { entry } = this;
    const commandOf = (key: Key) => (entry[key] ? site.confine(this.#command(key, args, caller, site, id)) : undefined);
    return {
      verify: commandOf('verify'),
      undo: commandOf('undo'),
      shown: this.#shown(args),
      verifySeconds: entry.verify ? (entry.verifySeconds ?? DEFAULT_VERIFY_SECONDS) : undefined,
      reloads: mentionsReload(entry.command, entry.undo),
      stepSeconds: entry.timeoutSeconds,
      secrets: this.format(args).secrets,
      lock: this.#lock,
    };
  }
}

export function asChange(tool: Tool, entry: ToolConfig, scope: EntryScope, compiled: CompiledEntry): Tool | undefined {
  const maker = new DeclaredMaker(entry, tool, compiled, scope);
  const changing = changingTool({ ...tool, lock: entry.hosts ? undefined : entry.lock }, maker, scope);
  return changing && { ...changing, detaches: !maker.journal };
}
