// Asks a machine how a change stands, and reads its journal.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHANGE_STATES, type Change, type ChangeState, type ChangeStep } from '../catalog/change.ts';
import { maskText } from '../masking/index.ts';
import { MASK } from '../masking/rule.ts';
import type { Runner } from '../process/command.ts';
import { runAndCollect, succeeded } from '../process/run-and-collect.ts';
import { withControlsShown } from '../support/quoting.ts';
import { becomes, unlessAborted } from '../support/waiting.ts';
import type { About, FollowUps } from './maker.ts';
import { type Plan, parseEntries, scriptCommand } from './plan.ts';
import type { Site } from './site.ts';

/** A report comes at least this often, so that a link which has gone silent is noticed. */
const WAIT_SECONDS = 3;
/** Beyond that wait, and a host's time to log in. */
const ANSWER_SECONDS = 10;
const MAX_REPORT_BYTES = 64 * 1024 * 1024;
/** A change that takes longer than this hides the script's start behind its own steps. */
const QUICK_MS = 50;

/** The machine gave no report, but may if it is asked again. */
export class NoReport extends Error {}

export interface SavedFile {
  readonly path: string;
  /** Digests of its content: before the change, just after it, and now. */
  readonly was: string;
  readonly after?: string;
  readonly now?: string;
  readonly current: Buffer;
  readonly saved: Buffer;
}

export interface Report {
  /** `armed`: it waits for a new login. `orphan`: it has not ended, and nothing works on it. */
  readonly state: ChangeState | 'running' | 'armed' | 'orphan' | 'missing';
  readonly about?: About;
  readonly steps: readonly ChangeStep[];
  /** `now`, `current` and `saved` are filled in only for `shown_bytes`. */
  readonly files: readonly SavedFile[];
  readonly savedIn?: string;
  readonly isUndone?: boolean;
}

function stepOf(entry: string): ChangeStep {
  const [heading = '', ...lines] = entry.split('\n');
  const [step, outcome, direction] = heading.split(' ');
  return {
    step: step as ChangeStep['step'],
    isOk: outcome === 'ok',
    ...(direction && { isPuttingBack: true }),
    ...(lines.some(Boolean) && { output: withControlsShown(maskText(lines.join('\n'))) }),
  };
}

function parseReport(text: string, known: { state?: string; savedIn?: string } = {}): Report {
  const values = parseEntries(text);
  const [[state = known.state], [about], [savedIn = known.savedIn]] = [
    values('state'),
    values('about'),
    values('saved_in'),
  ];
  if (!state) throw new NoReport('Its report was empty.');
  const [was, after, now] = [values('was'), values('after'), values('now')];
  const contents = values('content').map((base64) => Buffer.from(base64, 'base64'));
  const files = values('file').map((path, at) => {
    const [current = Buffer.alloc(0), saved = Buffer.alloc(0)] = contents.slice(2 * at);
    return { path, was: was[at] ?? '', after: after[at], now: now[at], current, saved };
  });
  return {
    ...{ state: state as Report['state'], files, savedIn },
    about: about ? JSON.parse(about) : undefined,
    steps: values('step').map(stepOf),
    isUndone: values('undone').length > 0,
  };
}

function endedIn(store: string, key: string): Report | undefined {
  try {
    if (lstatSync(store).uid !== process.geteuid?.()) return undefined;
    const savedIn = join(store, key);
    const names = readdirSync(savedIn);
    const state = CHANGE_STATES.find((one) => names.includes(`ended.${one}`));
    return state && parseReport(readFileSync(join(savedIn, 'journal'), 'utf8'), { state, savedIn });
  } catch {
    // It is in another store, or the script will say what is wrong.
    return undefined;
  }
}

/** The report on a change on this machine that ends at once, read with no new process. */
export async function quickReport({ storesHere, keyOf }: Site, id: string): Promise<Report | undefined> {
  const stores = storesHere?.();
  let report: Report | undefined;
  const hasEnded = async () => {
    for (const store of stores ?? []) report ??= endedIn(store, keyOf(id));
    return report !== undefined;
  };
  if (stores) await becomes(hasEnded, QUICK_MS, undefined, 1);
  return report;
}

export async function askForReport(
  site: Site,
  id: string,
  plan: Plan,
  signal?: AbortSignal,
  runner: Runner = site.runner,
): Promise<Report> {
  const seconds = WAIT_SECONDS + ANSWER_SECONDS + (site.remote?.host.target.ssh.connectTimeoutSeconds ?? 0);
  const late = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const either = signal ? AbortSignal.any([signal, late]) : late;
  const ask = async () => {
    const whole = { ...(await site.storage(either)), ...plan, key: site.keyOf(id), wait_seconds: WAIT_SECONDS };
    return runAndCollect(runner, { ...scriptCommand('report', whole, seconds), maxBytes: MAX_REPORT_BYTES }, either);
  };
  const answer = await unlessAborted(ask(), either).catch((error) => {
    throw late.aborted ? new NoReport('It did not answer in time.') : error;
  });
  if (!succeeded(answer)) throw new NoReport(answer.stderr.trim() || 'Its report was cut short.');
  return parseReport(answer.stdout);
}

/**
 * One secret may be a part of another, so the longest come first. The guard masks output as it arrives, and may have
 * masked such a part before the rest is there. So each secret follows again, as it then reads.
 */
function textsToMask(secrets: readonly string[]): string[] {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  const partlyMasked = longestFirst.map((secret, at) =>
    longestFirst.slice(at + 1).reduce((text, part) => text.replaceAll(part, MASK), secret),
  );
  return [...new Set([...longestFirst, ...partlyMasked])];
}

/** What the guard must know to finish a change, or to put it back. */
export function guardPlan(followUps: FollowUps, about: About, { remote }: Site): Plan {
  const { check, apply, verify, undo, verifySeconds, stepSeconds, secrets, reloads } = followUps;
  return {
    ...{ check, apply, verify, undo, reloads },
    verify_seconds: verifySeconds,
    step_seconds: Math.ceil(stepSeconds),
    secret: secrets && textsToMask(secrets),
    cannot_put_back: !about.isReversible,
    armed_seconds: about.isReversible && remote?.armedSeconds,
  };
}

/** The record of a change on one machine. */
export function changeIn(report: Report, about: Omit<About, 'args' | 'caller'>, { remote, keptAt }: Site): Change {
  const { tool, isReversible, undoes } = about;
  const { steps, files, savedIn } = report;
  const ended = report.state === 'missing' ? 'unchanged' : CHANGE_STATES.find((state) => state === report.state);
  const state = ended ?? 'unknown';
  const host = remote?.name;
  const previews = about.previews?.map((preview) => (host ? { ...preview, hosts: [host] } : preview));
  const saved = files.length > 0 && { files: files.map(({ path }) => path), savedIn };
  return { tool, state, parts: [{ host, state, steps, ...saved }], previews, isReversible, keptAt, undoes };
}
