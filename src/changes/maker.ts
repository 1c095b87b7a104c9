// What a tool must supply to make changes: file_edit and declared tools each have one ChangeMaker.
import type { FollowUp, Preview } from '../catalog/approval.ts';
import type { CallContext } from '../catalog/context.ts';
import type { Arguments } from '../catalog/parameter.ts';
import type { ToolContext } from '../catalog/tool.ts';
import type { Part } from '../hosts/part.ts';
import type { PartOutput, Placed } from '../hosts/placed-tool.ts';
import type { ResultFormat } from '../output/format.ts';
import type { Command } from '../process/command.ts';
import type { Site } from './site.ts';

export const DEFAULT_VERIFY_SECONDS = 30;

export const mentionsReload = (...commands: unknown[]): boolean => /reload|HUP/.test(String(commands));

/** What a journal says of its change: enough to undo it or put it back when the call is long gone. It holds no secret. */
export interface About {
  readonly tool: string;
  readonly caller: string;
  /** What the tool needs to find its follow-ups again. */
  readonly args: Arguments;
  readonly isReversible: boolean;
  readonly previews?: readonly Preview[];
  readonly undoes?: string;
}

/** The commands that follow a change, ready to start on its site. */
export interface FollowUps extends Partial<Record<Exclude<FollowUp['step'], 'save'>, Command>> {
  /** The same for an approver. */
  readonly shown: readonly FollowUp[];
  readonly verifySeconds?: number;
  /** For each other step. */
  readonly stepSeconds: number;
  /** A service is told to reload, and so does not answer by the new files at once. */
  readonly reloads: boolean;
  /** Masked in the steps' output before it is written down. */
  readonly secrets?: readonly string[];
  /** The file's name of the lock that is held throughout. */
  readonly lock: string;
}

/** What a call would do on one machine. */
export interface Examined {
  readonly previews: readonly Preview[];
  readonly followUps: readonly FollowUp[];
  /** A digest of what the previews were made from. */
  readonly basis: string;
}

/** One machine's share of a call. */
export interface Share {
  readonly site: Site;
  readonly context: ToolContext;
  readonly output: PartOutput;
  /** Nothing may be changed until it resolves. */
  readonly turn: Promise<void>;
  /** The `basis` that a person has approved. Absent if nobody was asked. Throws for a host that they did not see. */
  approved(): string | undefined;
}

export interface ChangeMaker {
  readonly entry: Placed['entry'];
  /** Absent for a tool that keeps no journal, since it only has a preview or a lock. */
  readonly journal?: {
    readonly isReversible: boolean;
    /** `id` is that of the change that is made or taken back. */
    followUps(about: About, site: Site, id: string): FollowUps;
    /** Throws if the tool may no longer touch what the change did. */
    checkUndo?(about: About, site: Site, signal: AbortSignal): Promise<void>;
  };
  format?(args: Arguments): ResultFormat;
  /** Changes nothing. Throws the refusal that the call is sure to meet there. */
  examine(args: Arguments, site: Site, context: CallContext): Promise<Examined>;
  start(args: Arguments, share: Share): Part;
}
