import type { Caller } from '../../catalog/context.ts';
import type { Resource, ResourceSource } from '../../catalog/resource.ts';
import type { ResourceConfig } from '../../config/types.ts';
import type { ResourceParts } from '../../declared/confinement.ts';
import { parseUriTemplate } from '../../declared/resources/uri-template.ts';
import type { WorkerLink } from '../../hosts/profile/link.ts';
import type { ResourceRequest } from '../../hosts/profile/wire.ts';
import { digestOf } from '../../support/digest.ts';

/** Two folders can be served under one URI. */
export const resourceName = ({ uri, directory }: ResourceConfig): string => (directory ? `${uri} (${directory})` : uri);

/** A resource as it travels: without its functions. */
type Listed = Omit<Resource, 'read' | 'staticText' | 'watch'>;

/** `parts` as the gateway has them under an install: found, listed and read by a worker. */
export function workerResource(
  entry: ResourceConfig,
  { resource, source }: ResourceParts,
  link: WorkerLink,
): ResourceParts {
  const named = { name: resourceName(entry), digest: digestOf(entry) };
  const ask = <Answer>(op: ResourceRequest['op'], uri: string | undefined, caller: Caller, signal?: AbortSignal) =>
    link.ask<Answer>({ op, ...named, uri, caller }, signal);
  const fromListing = (listed: Listed): Resource => ({
    ...listed,
    read: ({ caller, signal }) => ask('read', listed.uri, caller, signal),
    staticText: () => ask('staticText', listed.uri, { name: '', roles: [] }),
  });
  const template = parseUriTemplate(entry.uri);
  const mayHave = (uri: string) => (template ? template.match(uri) !== undefined : uri.startsWith(entry.uri));

  const list: ResourceSource['list'] = async function* ({ caller, signal }, after) {
    for (let last = after; ; ) {
      const page = await ask<Listed[]>('list', last, caller, signal);
      if (page.length === 0) return;
      yield* page.map(fromListing);
      last = page.at(-1)?.uri;
    }
  };
  const find: ResourceSource['find'] = async (uri, { caller, signal }) => {
    const found = mayHave(uri) ? await ask<Listed | undefined>('find', uri, caller, signal) : undefined;
    return found && fromListing(found);
  };
  // Searching resources starts no worker for text that the gateway has.
  const ownText = entry.contentFile ? {} : { staticText: resource?.staticText };
  return {
    resource: resource && { ...fromListing(resource), ...ownText },
    source: source && { ...source, find, ...(source.list && { list }) },
  };
}
