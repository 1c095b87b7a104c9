import { errorResult, type ToolResult } from '../catalog/content.ts';
import type { Handle, HostOutcome, Job, JobEnd } from '../catalog/job.ts';
import type { Runner } from '../process/command.ts';
import { messageOf } from '../support/errors.ts';
import { unlessAborted } from '../support/waiting.ts';
import type { Account } from './ssh/connection.ts';
import type { SshHost } from './ssh/host.ts';
import { NOT_KNOWN, OutcomeUnknown, Unreachable } from './ssh/unreachable.ts';

export interface PartEnd extends JobEnd {
  readonly outcome: HostOutcome['outcome'];
}

/** One host's share of a call. */
export interface Part extends Job {
  readonly result: Promise<JobEnd & Partial<PartEnd>>;
  /** After `detach`: what would find it again, even if it has not started yet. It holds at most `maxBytes` of output. */
  handle?(maxBytes: number): Handle | undefined;
  /** True while its host does not answer. */
  isOutOfReach?(): boolean;
}

export const endOf = (end: JobEnd & Partial<PartEnd>): PartEnd => ({
  ...end,
  outcome: end.outcome ?? (end.result.isError ? 'error' : 'ok'),
});

export function failedEnd(error: unknown): PartEnd {
  const outcome = error instanceof Unreachable ? 'unreachable' : error instanceof OutcomeUnknown ? 'unknown' : 'error';
  const isAbort = error instanceof Error && error.name === 'AbortError';
  return { outcome, result: errorResult(isAbort ? 'The call was cancelled.' : messageOf(error)) };
}

type Drive = (runner: Runner, account: Account, signal: AbortSignal) => Promise<ToolResult>;

/** A driver that runs in the gateway and sends its commands to a host. It cannot outlive the gateway. */
export function drivenPart(host: SshHost, turn: Promise<void>, drive: Drive): Part {
  const stopping = new AbortController();
  const { signal } = stopping;
  const work = async () => {
    await unlessAborted(turn, signal);
    const account = await host.account(signal);
    const result = await drive(host, account, signal).catch((error) => {
      // Its earlier commands may have done their work.
      throw error instanceof Unreachable ? new OutcomeUnknown(NOT_KNOWN) : error;
    });
    return { result };
  };
  return { result: work(), latest: () => '', stop: () => stopping.abort(), detach: async () => undefined };
}

export const endedPart = (end: PartEnd): Part => ({
  result: Promise.resolve(end),
  latest: () => '',
  stop() {},
  detach: async () => undefined,
});
