import type { Caller } from '../catalog/context.ts';
import type { HostState } from '../catalog/host-state.ts';
import type { Handle, Job, KeptOutput, TaskName } from '../catalog/job.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Config, HostConfig, SshConfig } from '../config/types.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { HostChecks } from './checks.ts';
import { CommandJob } from './command-job.ts';
import { FanOut, type FanOutHandle } from './fan-out.ts';
import { endedPart, failedEnd, type Part } from './part.ts';
import { type Placed, placedTool } from './placed-tool.ts';
import { allowedHosts, select } from './selection.ts';
import type { ConnectionPool } from './ssh/connection-pool.ts';
import type { SshHandle } from './ssh/follow.ts';
import { SshHost } from './ssh/host.ts';
import { OutcomeUnknown, Unreachable } from './ssh/unreachable.ts';

/** Opens a task's kept output, cut back to its first `after` bytes. */
type KeepOutput = (task: TaskName, after: number) => KeptOutput | undefined;

/** The hosts of one load of the config. Their connections last longer, in the pool. */
export class Fleet {
  /** Those in force, which can lose grants while the rest of the config stays. */
  roles: Config['roles'];
  readonly checks = new HostChecks((host) => this.#check(host, this.pool.closing));
  readonly #revision: number;
  /** For each tool that runs on hosts, those that a caller may use. */
  readonly #grants = new Map<string, (caller: Caller) => readonly HostConfig[]>();

  constructor(
    readonly config: Config,
    readonly hosts: readonly HostConfig[],
    readonly ssh: SshConfig,
    private readonly pool: ConnectionPool,
  ) {
    this.roles = config.roles;
    this.#revision = pool.startAfresh();
  }

  /** Makes a tool take the argument `host`, and run there. */
  place(tool: Tool, placed: Placed): Tool {
    const hosts = select(this.hosts, placed.entry.hosts ?? []);
    const allowed = allowedHosts(tool.name, hosts, () => this.roles);
    this.#grants.set(tool.name, allowed);
    const { config, ssh } = this;
    return placedTool(tool, placed, { config, ssh, hosts, allowed, open: (host, options) => this.host(host, options) });
  }

  host(host: HostConfig, { runAs, caller }: { runAs?: string; caller?: string } = {}): SshHost {
    const target = { host, ssh: this.ssh, runAs, revision: this.#revision };
    return new SshHost(this.pool, target, this.config.limits, caller);
  }

  /** The hosts that these names, groups and globs stand for. */
  namesOf(patterns: readonly string[]): string[] {
    return select(this.hosts, patterns).map(({ name }) => name);
  }

  /** The hosts on which some tool may run for this caller. */
  visibleTo(caller: Caller): readonly HostConfig[] {
    if (!this.roles || caller.via === 'local') return this.hosts;
    const visible = new Set([...this.#grants.values()].flatMap((allowed) => allowed(caller)));
    return this.hosts.filter((host) => visible.has(host));
  }

  /** The hosts on which this caller may run a tool, or all of its hosts. Nothing for a tool that runs on this machine. */
  hostsFor(tool: string, caller: Caller = { name: '', roles: [], via: 'local' }): string[] | undefined {
    return this.#grants
      .get(tool)?.(caller)
      .map(({ name }) => name);
  }

  /** Logs in to each host. */
  states(hosts: readonly HostConfig[], signal: AbortSignal, runAs?: string): Promise<HostState[]> {
    return Promise.all(hosts.map((host) => this.#check(host, signal, runAs)));
  }

  async #check(host: HostConfig, signal: AbortSignal, runAs?: string): Promise<HostState> {
    const { name, groups } = host;
    try {
      const { variables } = await this.pool.check(this.host(host, { runAs }).target, signal);
      return { name, groups, state: 'ok', user: variables.USER };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Unreachable)
        return { name, groups, state: error.state, reason: error.reason, fix: error.fix };
      return { name, groups, state: 'not checked', reason: messageOf(error) };
    }
  }

  /** Whether this config has every host on which a task is still at work. */
  hasHostsOf(handle: Handle): boolean {
    const { members } = handle as FanOutHandle;
    // No other gateway would make more of a damaged record.
    if (!Array.isArray(members)) return true;
    return members.every(({ name, end }) => end || this.hosts.some((host) => host.name === name));
  }

  /** Goes on with a task that any gateway started. A host whose turn had not come is left untouched. */
  attach(handle: Handle, task: TaskName, keepOutput: KeepOutput): Job {
    const { members, maxBytes, rollout } = handle as FanOutHandle;
    const partOf = ({ name, job, end }: FanOutHandle['members'][number]): Part => {
      if (end) return endedPart(end);
      const host = this.hosts.find((known) => known.name === name);
      const cause = host ? 'The gateway stopped while the command ran' : 'The host is no longer in the config';
      if (!host || !job) return endedPart(failedEnd(new OutcomeUnknown(`${cause}, so the outcome is not known.`)));
      const { runAs } = job as SshHandle;
      const keepOwnOutput = (after: number) => (members.length === 1 ? keepOutput(task, after) : undefined);
      return CommandJob.attach(this.host(host, { runAs }), job, task, keepOwnOutput);
    };
    const maxKeptBytes = this.config.limits.maxKeptOutputBytes;
    if (!Array.isArray(members)) throw new UserError('Its record is damaged.');
    return new FanOut(
      members.map((member) => ({ name: member.name, create: () => partOf(member) })),
      { maxBytes, maxKeptBytes, rollout, connectMs: 0, keepOutput: () => keepOutput(task, 0) },
      true,
    );
  }
}
