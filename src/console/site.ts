import type { Request, Response } from 'express';
import type { ApprovalQueue } from '../calls/approvals/queue.ts';
import type { Gateway } from '../calls/gateway.ts';
import type { Caller } from '../catalog/context.ts';
import type { CheckedHost } from '../catalog/host-state.ts';
import type { Access } from '../catalog/roles.ts';
import type { SessionStore } from '../catalog/sessions.ts';
import type { Config, ConfigHealth } from '../config/types.ts';
import type { Task, TaskSummary } from '../state/task.ts';
import type { Log } from '../support/log.ts';
import type { ReadRange } from '../support/read-range.ts';

/** All that the console and the JSON API know of the server. The functions follow reloads. */
export interface Site {
  readonly gateway: Gateway;
  readonly approvals: ApprovalQueue;
  /** Every caller's. */
  readonly tasks: { list(): Promise<TaskSummary[]>; get(id: string): Promise<Task | undefined> };
  readonly output: { read(id: string, caller: string): Promise<ReadRange | undefined> };
  /** Each is about the hosts that `caller` may use, or without a caller about all. */
  readonly hosts: {
    names(caller?: Caller): string[];
    /** Logs in to each, and gives the answers that come quickly. */
    afresh(caller?: Caller): Promise<CheckedHost[]>;
    latest(caller?: Caller): CheckedHost[];
    /** Nothing for a tool that runs on this machine. */
    forTool(tool: string, caller?: Caller): string[] | undefined;
  };
  /** Each of `mcpServers`. */
  servers(): { name: string; state: string; lastError?: { time: string; message: string } }[];
  readonly sessions: SessionStore;
  readonly log: Log;
  config(): Config;
  health(): ConfigHealth;
  /** Recognises a caller as for the tools, or throws an error with a `status`. `token` stands for the bearer token. */
  admit(req: Request, res: Response, token?: string): Promise<{ caller: Caller }>;
}

/** One request, from someone who has been let in. */
export interface Visit {
  readonly site: Site;
  readonly caller: Caller;
  readonly access: Access;
  /** Aborts when the visitor goes away. */
  readonly signal: AbortSignal;
}
