import type { Request, Response } from 'express';
import { isTaskId } from '../state/task.ts';
import { Failure } from './failure.ts';
import type { Site, Visit } from './site.ts';

/** A search of the history can be long, and one caller's must not crowd out the tools. */
const MAX_OPEN_PER_CALLER = 8;
const MAX_FOLLOWED = 200;

/** Lets requests in, within each caller's share. They count apart from that caller's tool calls. */
export class Visits {
  readonly #open = new Map<string, number>();

  constructor(private readonly site: Site) {}

  async begin(req: Request, res: Response, token?: string): Promise<Visit> {
    const { site } = this;
    const { caller } = await site.admit(req, res, token);
    const untilTurn = await site.gateway.shared.allowances.take(`console ${caller.name}`);
    const isCrowding = (this.#open.get(caller.name) ?? 0) >= MAX_OPEN_PER_CALLER;
    const seconds = Math.max(untilTurn, isCrowding ? 1 : 0);
    if (seconds > 0) {
      res.set('Retry-After', String(seconds));
      throw new Failure(429, `Too many requests. Try again in ${seconds} s.`);
    }

    const gone = new AbortController();
    const end = () => {
      this.#count(caller.name, -1);
      gone.abort();
    };
    this.#count(caller.name, 1);
    if (res.destroyed) end();
    else res.once('close', end);
    return { site, caller, access: site.gateway.accessOf(caller), signal: gone.signal };
  }

  #count(name: string, change: number): void {
    const open = (this.#open.get(name) ?? 0) + change;
    if (open > 0) this.#open.set(name, open);
    else this.#open.delete(name);
  }
}

/** A field of a query, a form or a JSON body. */
export function textField(fields: unknown, name: string): string | undefined {
  const value = (fields as Record<string, unknown> | undefined)?.[name] ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new Failure(400, `Give "${name}" once, as text.`);
}

/** Whether the script asks, for a page that is open. */
export const isRefresh = ({ query }: Request): boolean => query.follow !== undefined;

/** The calls that such a page shows, and whose course it still follows. */
export function followedIn({ query }: Request): string[] {
  const ids = new Set(textField(query, 'follow')?.split(','));
  return [...ids].filter(isTaskId).slice(0, MAX_FOLLOWED);
}
