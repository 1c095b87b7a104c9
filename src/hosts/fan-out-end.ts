import { joinChanges } from '../catalog/change.ts';
import { errorResult, type ToolResult, textOf, textResult } from '../catalog/content.ts';
import type { JobEnd, KeptOutput } from '../catalog/job.ts';
import type { RolloutConfig } from '../config/types.ts';
import { Folded, tally } from './fold.ts';
import type { PartEnd } from './part.ts';

/** How the hosts' answers become one result. */
export interface Reporting {
  readonly maxBytes: number;
  readonly rollout?: RolloutConfig;
}

interface Circumstances extends Reporting {
  readonly isTask: boolean;
  /** Why some hosts were left untouched, if any were. */
  readonly stopReason?: string;
  /** Whether the hosts' own entries show that reason. */
  readonly hasFailedEnough: boolean;
  readonly maxKeptBytes: number;
  keepOutput(): KeptOutput | undefined;
}

type HostEnd = PartEnd & { readonly name: string };

/** One host's result is the call's own, as it would be on this machine. Only a fault of the host gets its name. */
function resultOfOne({ name, result, outcome }: HostEnd): ToolResult {
  return outcome === 'ok' || outcome === 'error' ? result : errorResult(`${name}: ${textOf(result)}`);
}

function boundedText(folded: Folded, { maxBytes, isTask, keepOutput }: Circumstances): string {
  const fits = folded.size <= maxBytes;
  const kept = fits && !isTask ? undefined : keepOutput();
  for (const piece of folded.pieces) kept?.write(piece);
  kept?.close();
  return fits ? folded.whole : folded.within(maxBytes, kept?.advice() ?? 'ask fewer hosts at once');
}

export function fanOutEnd(ends: readonly HostEnd[], circumstances: Circumstances): JobEnd {
  const hosts = ends.map(({ name, outcome, exitCode }) => ({ name, outcome, exitCode }));
  const isUnknown = ends.some(({ outcome }) => outcome === 'unknown');
  const change = joinChanges(ends.flatMap((end) => end.change ?? []));
  const [only, second] = ends;
  if (only && !second) return { result: resultOfOne(only), exitCode: only.exitCode, hosts, isUnknown, change };

  const { rollout, stopReason, hasFailedEnough, maxKeptBytes } = circumstances;
  const answers = ends.map(({ name, outcome, result }) => ({
    name,
    outcome,
    text: outcome === 'skipped' ? '' : textOf(result),
  }));
  const summary = [tally(hosts)];
  if (rollout && stopReason) summary.push('It stopped early.');
  if (stopReason && !hasFailedEnough) summary.push(stopReason);
  const text = boundedText(new Folded(summary.join(' '), answers, maxKeptBytes), circumstances);
  const isError = ends.some(({ outcome }) => outcome !== 'ok');
  return { result: isError ? errorResult(text) : textResult(text), hosts, isUnknown, stopReason, change };
}
