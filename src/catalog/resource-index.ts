import { UserError } from '../support/errors.ts';
import type { Catalog } from './catalog.ts';
import type { CallContext } from './context.ts';
import type { Resource, ResourceSource } from './resource.ts';

type Position = [source: number, after?: string];

function readCursor(cursor: string | undefined): Position {
  if (!cursor) return [0];
  const match = /^(\d{1,6}) (.+)$/s.exec(Buffer.from(cursor, 'base64url').toString());
  if (!match) throw new UserError('That cursor is not valid. List again without one.');
  return [Number(match[1]), match[2]];
}

/** Finds and lists a catalog's resources, the fixed ones first. */
export class ResourceIndex {
  readonly #fixed: ReadonlyMap<string, Resource>;
  readonly #sources: readonly ResourceSource[];

  constructor({ resources, sources }: Catalog) {
    this.#fixed = new Map(resources.map((resource) => [resource.uri, resource]));
    this.#sources = sources;
  }

  async find(uri: string, context: CallContext): Promise<Resource | undefined> {
    let found = this.#fixed.get(uri);
    for (const source of this.#sources.toReversed()) found ??= await source.find(uri, context);
    return found;
  }

  /** Each resource past `cursor`, with the cursor that goes on from it. */
  async *walk(context: CallContext, cursor?: string): AsyncGenerator<{ resource: Resource; cursor: string }> {
    const [first, after] = readCursor(cursor);
    for (let index = first; index <= this.#sources.length; index++) {
      const from = index === first ? after : undefined;
      const resources = index === 0 ? this.#fixedAfter(from) : this.#sources[index - 1]?.list?.(context, from);
      for await (const resource of resources ?? []) {
        context.signal.throwIfAborted();
        if (index > 0 && this.#fixed.has(resource.uri)) continue;
        yield { resource, cursor: Buffer.from(`${index} ${resource.uri}`).toString('base64url') };
      }
    }
  }

  #fixedAfter(uri: string | undefined): Resource[] {
    const all = [...this.#fixed.values()];
    return all.slice(all.findIndex((resource) => resource.uri === uri) + 1);
  }
}
