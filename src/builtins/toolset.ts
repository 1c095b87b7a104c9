import type { ApprovalChannel } from '../calls/approvals/channel.ts';
import type { Prompt } from '../catalog/prompt.ts';
import type { Tool } from '../catalog/tool.ts';
import type { Config } from '../config/types.ts';
import type { Host } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Runner } from '../process/command.ts';
import type { Drivers } from './drivers.ts';

/** These last as long as the gateway, whatever is reloaded. */
export interface ToolsetServices {
  /** Runs a driver's own commands on this machine. */
  readonly runner: Runner;
  readonly hosts: Hosts;
  readonly drivers: Drivers;
}

export interface ToolsetContext<Options> extends ToolsetServices {
  /** This machine, with the toolset's profile. `runner` has that profile too. */
  readonly host: Host;
  readonly options: Options;
  readonly config: Config;
  /** As in `Confinement`. */
  readonly readsElsewhere?: boolean;
}

export interface ToolsetParts {
  readonly tools: readonly Tool[];
  readonly prompts?: readonly Prompt[];
  readonly approvalChannel?: ApprovalChannel;
}

/** One line of `sysgate doctor`. `optional`: missing, but the toolset works without it. */
export interface Finding {
  readonly status: 'ok' | 'optional' | 'missing';
  readonly message: string;
  /** The command, or failing that the step, that mends it. */
  readonly fix?: string;
}

export const JUDGED_ON_HOSTS: Finding = { status: 'ok', message: 'It runs on other hosts, and needs nothing here.' };

/** Built-in tools that are off until the config names them. */
export interface Toolset<Options> {
  /** Has no side effects: it also runs for `check` and for each reload. */
  create(context: ToolsetContext<Options>): ToolsetParts;
  /** The tools that cannot be served here, each with the cause and the fix. */
  unservable?(context: ToolsetContext<Options>): Promise<Readonly<Record<string, string>>>;
  /** Whether `whereAvailable` leaves it on here. */
  isAvailable?(): boolean;
  diagnose(context: ToolsetContext<Options>, signal: AbortSignal): Promise<Finding[]>;
}
