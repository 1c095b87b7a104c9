// Follows a change to its end. The guard on its machine decides that end; the gateway only confirms or cancels.
import { setTimeout as sleep } from 'node:timers/promises';
import { OutcomeUnknown, Unreachable } from '../hosts/ssh/unreachable.ts';
import { messageOf } from '../support/errors.ts';
import type { Plan } from './plan.ts';
import { askForReport, NoReport, type Report } from './report.ts';
import type { Site } from './site.ts';

/** Before each attempt at a new login. An sshd that has just been reloaded does not listen for a moment. */
const LOGIN_PAUSES_MS = [0, 300, 1500];
const RETRY_MS = 1000;

export interface Finished extends Report {
  /** Why no new login worked. */
  readonly loginFault?: string;
  /** Why the machine has not said how the change ended. */
  readonly silence?: string;
}

interface Finishing {
  /** With this, a change whose guard has died is put back. */
  readonly guardPlan?: Plan;
  /** How long a machine that does not answer is asked again. */
  readonly patienceSeconds: number;
  /** Asks the guard to put the change back, unless it has been made already. */
  readonly signal?: AbortSignal;
  /** The first half may yet begin, as behind a link that was lost, and must then find its ID taken. */
  readonly mayStartLate?: boolean;
}

const mayPass = (error: unknown) => [NoReport, Unreachable, OutcomeUnknown].some((kind) => error instanceof kind);

/** Gives the report, or why no new login worked. */
async function confirm(site: Site, id: string): Promise<Report | string> {
  let fault = '';
  for (const pause of LOGIN_PAUSES_MS) {
    if (pause > 0) await sleep(pause);
    try {
      return await askForReport(site, id, { answer: 'confirm' }, undefined, site.remote?.host.overNewLogins);
    } catch (error) {
      fault = error instanceof Unreachable ? error.reason : messageOf(error);
    }
  }
  return fault;
}

/** Never rejects. */
export async function finish(site: Site, id: string, finishing: Finishing): Promise<Finished> {
  const { guardPlan, patienceSeconds, signal, mayStartLate } = finishing;
  let report: Report = { state: 'running', steps: [], files: [] };
  let loginFault: string | undefined;
  let heardAt = performance.now();
  while (report.state === 'running' || report.state === 'armed') {
    const cancels = signal?.aborted === true || loginFault !== undefined;
    if (report.state === 'armed' && !cancels) {
      const answer = await confirm(site, id);
      if (typeof answer === 'string') loginFault = answer;
      else report = answer;
      continue;
    }
    try {
      const plan = { answer: cancels && 'cancel', claims: mayStartLate };
      report = await askForReport(site, id, plan, cancels ? undefined : signal);
      if (report.state === 'orphan' && guardPlan) {
        report = await askForReport(site, id, { ...guardPlan, takes_over: true });
      }
      heardAt = performance.now();
    } catch (error) {
      if (!cancels && signal?.aborted) continue;
      const isOutOfPatience = performance.now() - heardAt >= patienceSeconds * 1000;
      if (!mayPass(error) || isOutOfPatience) {
        const silence = error instanceof Unreachable ? error.reason : messageOf(error);
        return { ...report, state: 'unknown', loginFault, silence };
      }
      await sleep(RETRY_MS);
    }
  }
  return { ...report, loginFault };
}
