// The record of a change, as results, tasks and the history hold it. changes/ makes changes and takes them back.
import type { Preview } from './approval.ts';

/**
 * Worst first.
 * - `stuck`: it failed, and so did putting it back. A person must look.
 * - `unknown`: it is under way, or its machine has yet to say how it ended.
 * - `failed`: it failed, and its tool has nothing to put back.
 * - `putBack`: it failed or was interrupted, and all is as before.
 * - `made`: every step passed.
 * - `unchanged`: it was refused before anything was touched.
 */
export const CHANGE_STATES = ['stuck', 'unknown', 'failed', 'putBack', 'made', 'unchanged'] as const;

export type ChangeState = (typeof CHANGE_STATES)[number];

export interface ChangeStep {
  /** `do` is the edit, or the tool's command. `login` is the new login that disarms the undo on a host. */
  readonly step: 'save' | 'do' | 'check' | 'apply' | 'verify' | 'login' | 'restore' | 'undo';
  readonly isOk: boolean;
  /** It was run to put the change back. */
  readonly isPuttingBack?: boolean;
  /** The end of what a failed step printed, masked. */
  readonly output?: string;
}

/** A change on one machine. */
export interface ChangePart {
  /** Absent for this machine. */
  readonly host?: string;
  readonly state: ChangeState;
  /** In the order in which they ran. */
  readonly steps: readonly ChangeStep[];
  readonly files?: readonly string[];
  /** The folder on that machine that holds the saved copies. */
  readonly savedIn?: string;
}

/** Its ID is that of its call. */
export interface Change {
  /** The tool whose roles and approval hold for it. For an undo, the tool that made the first change. */
  readonly tool: string;
  /** The worst of its parts' states. */
  readonly state: ChangeState;
  /** One for each machine that it reached. */
  readonly parts: readonly ChangePart[];
  /** Its diffs, masked and bounded, with like ones folded. */
  readonly previews?: readonly Preview[];
  /** Whether its tool keeps the means to take it back. */
  readonly isReversible?: boolean;
  /** For a change on a gateway's own machine: that machine's name and the gateway's state folder. */
  readonly keptAt?: string;
  /** The ID of the change that this one takes back. */
  readonly undoes?: string;
}

export const worstState = (parts: readonly ChangePart[]): ChangeState =>
  CHANGE_STATES.find((state) => parts.some((part) => part.state === state)) ?? 'unchanged';

/** Whether something of it is in force on that machine. */
export const isInForce = ({ state }: ChangePart): boolean => state === 'made' || state === 'stuck';

export const STATE_WORDS: Readonly<Record<ChangeState, string>> = {
  stuck: 'NOT PUT BACK',
  unknown: 'not known',
  failed: 'failed',
  putBack: 'put back',
  made: 'made',
  unchanged: 'nothing changed',
};

/** As in "save, do, check FAILED; putting back: restore". */
export function stepsText(steps: readonly ChangeStep[]): string {
  const names = (some: readonly ChangeStep[]) => some.map(({ step, isOk }) => (isOk ? step : `${step} FAILED`));
  const forward = names(steps.filter(({ isPuttingBack }) => !isPuttingBack)).join(', ');
  const back = names(steps.filter(({ isPuttingBack }) => isPuttingBack)).join(', ');
  return back ? `${forward}; putting back: ${back}` : forward;
}

/** Like previews as one, which names all their hosts. */
export function foldPreviews(previews: readonly Preview[]): Preview[] {
  const folded = new Map<string, Preview>();
  for (const preview of previews) {
    const key = `${preview.kind} ${preview.text}`;
    const hosts = preview.hosts && [...(folded.get(key)?.hosts ?? []), ...preview.hosts];
    folded.set(key, { ...preview, hosts });
  }
  return [...folded.values()];
}

/** One change of those that a call made on several hosts. */
export function joinChanges(changes: readonly Change[]): Change | undefined {
  const [first] = changes;
  if (!first) return undefined;
  const parts = changes.flatMap((change) => change.parts);
  const previews = foldPreviews(changes.flatMap((change) => change.previews ?? []));
  return { ...first, state: worstState(parts), parts, previews };
}
