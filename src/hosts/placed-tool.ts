import type { ToolResult } from '../catalog/content.ts';
import type { CallContext, Caller } from '../catalog/context.ts';
import { advertise } from '../catalog/input-schema.ts';
import type { KeptOutput } from '../catalog/job.ts';
import type { Arguments, Parameter } from '../catalog/parameter.ts';
import type { Tool, ToolContext } from '../catalog/tool.ts';
import type { Config, HostConfig, Placement, SshConfig } from '../config/types.ts';
import { isBinary, type ResultFormat } from '../output/format.ts';
import type { Runner } from '../process/command.ts';
import { UserError } from '../support/errors.ts';
import { unlessAborted } from '../support/waiting.ts';
import { CommandJob, type Prepared } from './command-job.ts';
import { FanOut } from './fan-out.ts';
import { drivenPart, type Part } from './part.ts';
import { followJob } from './run.ts';
import { resolveArgument } from './selection.ts';
import type { Account } from './ssh/connection.ts';
import type { SshHost } from './ssh/host.ts';
import { Unreachable } from './ssh/unreachable.ts';

/** Of the answer from several hosts, unless the tool sets its own. A small model must be able to read it. */
const FOLDED_BYTES = 8 * 1024;
const MIN_FOLDED_BYTES = 2 * 1024;
const MAX_ARGUMENT_LENGTH = 16 * 1024;
/** The rest of the kept output is room for headings and the bar before each line. */
const TEXT_SHARE = 0.75;
/** A slow host must not hold up a request for approval. */
const CHECK_MS = 5000;

/** A tool whose work on a host is one command, which can become a task there. */
interface CommandWork {
  format(args: Arguments): ResultFormat;
  prepare(args: Arguments, host: SshHost, caller: Caller, signal: AbortSignal): Promise<Prepared>;
}

/** A tool whose driver runs in the gateway, and sends its commands to the host. */
interface DriverWork {
  drive(args: Arguments, runner: Runner, account: Account, context: ToolContext): Promise<ToolResult>;
  /** As `Tool.beforeApproval`, for one host. */
  check?(args: Arguments, runner: Runner, account: Account, context: CallContext): Promise<unknown>;
}

/** What the call's output on one machine is to be like. */
export interface PartOutput {
  /** Gives the format for one of this many machines. */
  share(format: ResultFormat): ResultFormat;
  keepOutput(): KeptOutput | undefined;
}

/** A tool that makes its own job on each host, and has its own `beforeApproval`. */
interface JobWork {
  format?(args: Arguments): ResultFormat;
  /** Its work must not begin until `turn` resolves. */
  start(args: Arguments, host: SshHost, context: ToolContext, output: PartOutput, turn: Promise<void>): Part;
}

export type Placed = (CommandWork | DriverWork | JobWork) & {
  readonly entry: Placement & { readonly profile?: string; readonly maxOutputBytes?: number };
};

interface ToolHosts {
  readonly config: Config;
  readonly ssh: SshConfig;
  readonly hosts: readonly HostConfig[];
  allowed(caller: Caller): readonly HostConfig[];
  open(host: HostConfig, options: { runAs?: string; caller: string }): SshHost;
}

/** Only a tool that changes nothing runs everywhere without being told to. */
function hostParameter({ annotations }: Tool, { hosts }: ToolHosts): Parameter {
  const description = 'Hosts or groups, with commas between. ListHosts names them.';
  const hasDefault = annotations?.readOnlyHint === true || hosts.length === 1;
  return { type: 'string', description, maxLength: MAX_ARGUMENT_LENGTH, ...(hasDefault && { default: 'all' }) };
}

/** Among several hosts, each one's output is held whole, up to its share of what ReadOutput can keep. */
function sharedFormat(format: ResultFormat, count: number, maxKeptBytes: number): ResultFormat {
  const share = Math.floor((maxKeptBytes * TEXT_SHARE) / count);
  return { ...format, maxStdoutBytes: share, maxStderrBytes: share };
}

/** From the argument as `prepare` leaves it. */
const hostsOf = (args: Arguments) => String(args.host).split(', ');

export function placedTool(tool: Tool, placed: Placed, toolHosts: ToolHosts): Tool {
  const { allowed, ssh } = toolHosts;
  const { limits, profiles } = toolHosts.config;
  const { profile, rollout, maxOutputBytes = Math.min(FOLDED_BYTES, limits.maxOutputBytes) } = placed.entry;
  const runAs = profile === undefined ? undefined : profiles?.[profile]?.user;
  const parameters = { host: hostParameter(tool, toolHosts), ...tool.parameters };

  function partOn(host: SshHost, args: Arguments, context: ToolContext, count: number, turn: Promise<void>): Part {
    if ('drive' in placed) {
      return drivenPart(host, turn, (runner, account, signal) =>
        placed.drive(args, runner, account, { ...context, signal }),
      );
    }
    const output: PartOutput = {
      share: (format) => (count === 1 ? format : sharedFormat(format, count, limits.maxKeptOutputBytes)),
      keepOutput: () => (count === 1 ? context.call.keepOutput() : undefined),
    };
    if ('start' in placed) return placed.start(args, host, context, output, turn);
    return CommandJob.start(host, {
      format: output.share(placed.format(args)),
      keepOutput: output.keepOutput,
      async command(signal) {
        await unlessAborted(turn, signal);
        return placed.prepare(args, host, context.caller, signal);
      },
    });
  }

  /** Why a host is sure to refuse the call. One that cannot be reached now may be by the time it is approved. */
  async function refusalOn(config: HostConfig, args: Arguments, context: CallContext): Promise<UserError | undefined> {
    const { caller } = context;
    const deadline = AbortSignal.timeout(CHECK_MS);
    const signal = AbortSignal.any([context.signal, deadline]);
    const host = toolHosts.open(config, { runAs, caller: caller.name });
    const check = async () => {
      if ('prepare' in placed) return placed.prepare(args, host, caller, signal);
      if ('start' in placed) return undefined;
      return placed.check?.(args, host.runnerFor(), await host.account(signal), { ...context, signal });
    };
    try {
      await unlessAborted(check(), signal);
      return undefined;
    } catch (error) {
      const isRefusal = error instanceof UserError && !(error instanceof Unreachable) && !deadline.aborted;
      return isRefusal ? error : undefined;
    }
  }

  return {
    ...tool,
    parameters,
    inputSchema: advertise(parameters),
    // Several hosts' answers fit no one schema. Each is still checked against it.
    outputSchema: undefined,
    hostsOf,
    // Refuses only what every host refuses. Most often the first accepts, and no other is reached.
    async beforeApproval(args, context) {
      tool.preview?.(args);
      const names = hostsOf(args);
      const [first, ...others] = allowed(context.caller).filter(({ name }) => names.includes(name));
      const refusal = first && (await refusalOn(first, args, context));
      if (!refusal) return undefined;
      const refusals = await Promise.all(others.map((host) => refusalOn(host, args, context)));
      if (refusals.every(Boolean)) throw refusal;
      return undefined;
    },
    // What a person approves is this list, whatever a group holds by the time they answer.
    async prepare(args, { caller }) {
      const names = resolveArgument(String(args.host), allowed(caller)).map(({ name }) => name);
      if (names.length > 1 && 'format' in placed && isBinary(placed.format?.(args).output ?? '')) {
        throw new UserError(`${tool.name} gives a file, so it runs on one host at a time. Name one.`);
      }
      return { ...args, host: names.join(', ') };
    },
    preview: tool.preview && ((args) => `hosts: ${args.host}${runAs ? ` (as ${runAs})` : ''}\n${tool.preview?.(args)}`),
    async run(args, context) {
      const names = hostsOf(args);
      const chosen = allowed(context.caller).filter(({ name }) => names.includes(name));
      if (chosen.length !== names.length)
        throw new UserError('The hosts have changed. Nothing was run; call it again.');
      const members = chosen
        .sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name))
        .map((config) => {
          const host = toolHosts.open(config, { runAs, caller: context.caller.name });
          return {
            name: config.name,
            create: (turn: Promise<void>) => partOn(host, args, context, names.length, turn),
          };
        });
      const job = new FanOut(members, {
        rollout,
        maxBytes: Math.max(MIN_FOLDED_BYTES, maxOutputBytes),
        maxKeptBytes: limits.maxKeptOutputBytes,
        connectMs: (ssh.connectTimeoutSeconds + 1) * 1000,
        keepOutput: () => context.call.keepOutput(),
      });
      return followJob(job, context);
    },
  };
}
