import type { RequestId } from '@modelcontextprotocol/server';
import type { Gateway } from '../../calls/gateway.ts';
import type { Caller } from '../../catalog/context.ts';
import type { Limits } from '../../config/limits.ts';
import type { Log } from '../../support/log.ts';

/** What it takes to serve one caller. */
export interface ServingOptions {
  readonly gateway: Gateway;
  readonly caller: Caller;
  readonly log: Log;
  readonly limits: Limits;
  /** Only for a session that lasts longer than its connections. */
  readonly connections?: {
    /** Whether a stream is open on which the client hears of changes. */
    isListening(): boolean;
    /** Whether the connection that waited for this request's answer has closed. */
    isCutOff(request: RequestId): boolean;
  };
}

/** The 2025 revisions and those before, or 2026-07-28. */
export type Era = 'legacy' | 'modern';

export type EraOptions = ServingOptions & { readonly era: Era };
