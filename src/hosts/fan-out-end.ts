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
  readonly wasStopped: boolean;
  keepOutput(): KeptOutput | undefined;
}

type HostEnd = PartEnd & { readonly name: string };

/** One host's result is the call's own, as it would be on this machine. Only a fault of the host gets its name. */
function resultOfOne({ name, result, outcome }: HostEnd): ToolResult {
  return outcome === 'ok' || outcome === 'error' ? result : errorResult(`${name}: ${textOf(result)}`);
}

function boundedText(folded: Folded, { maxBytes, isTask, keepOutput }: Circumstances): string {
  const fits = Buffer.byteLength(folded.whole) <= maxBytes;
  const kept = fits && !isTask ? undefined : keepOutput();
  kept?.write(Buffer.from(folded.whole));
  kept?.close();
  return fits ? folded.whole : folded.within(maxBytes, kept?.advice() ?? 'ask fewer hosts at once');
}

export function fanOutEnd(ends: readonly HostEnd[], circumstances: Circumstances): JobEnd {
  const hosts = ends.map(({ name, outcome, exitCode }) => ({ name, outcome, exitCode }));
  const [only, second] = ends;
  if (only && !second) return { result: resultOfOne(only), exitCode: only.exitCode, hosts };

  const { rollout, wasStopped } = circumstances;
  const answers = ends.map(({ name, outcome, result }) => ({
    name,
    outcome,
    text: outcome === 'skipped' ? '' : textOf(result),
  }));
  const stoppedEarly = rollout && ends.some(({ outcome }) => outcome === 'skipped');
  const text = boundedText(
    new Folded(tally(hosts) + (stoppedEarly ? ' It stopped early.' : ''), answers),
    circumstances,
  );
  const succeeded = ends.filter(({ outcome }) => outcome === 'ok').length;
  const isError = rollout || wasStopped ? succeeded < ends.length : succeeded === 0;
  return { result: isError ? errorResult(text) : textResult(text), hosts };
}
