import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { checkArguments } from '../../catalog/arguments.ts';
import type { Arguments } from '../../catalog/parameter.ts';
import type { Resource, ResourceSource } from '../../catalog/resource.ts';
import type { ResourceConfig } from '../../config/types.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import { declaredParameters } from '../parameters.ts';
import type { EntryScope } from '../scope.ts';
import { resourceBody } from './body.ts';
import { mimeTypeOf, toContents } from './contents.ts';
import { directorySource } from './directory.ts';
import { valuesWithoutLinks } from './linked-values.ts';
import { parseUriTemplate, unsupportedExpression } from './uri-template.ts';

function checkExists(entry: ResourceConfig, key: 'contentFile' | 'directory', scope: EntryScope): void {
  const path = entry[key];
  if (path === undefined) return;
  const wanted = key === 'directory' ? 'folder' : 'file';
  const report = (cause: string) =>
    scope.report('error', [key], `${cause}; name a ${wanted}, relative to this config file`);
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) report(`${path} does not exist`);
    else if (key === 'directory' ? !stats.isDirectory() : !stats.isFile()) report(`${path} is not a ${wanted}`);
  } catch (error) {
    // The profile's worker may be able to read what the gateway cannot.
    if (!entry.profile || codeOf(error) !== 'EACCES') report(messageOf(error));
  }
}

/** What one config entry adds: a resource, a family of them, or both. */
export function declaredResource(
  entry: ResourceConfig,
  scope: EntryScope,
): { resource?: Resource; source?: ResourceSource } {
  checkExists(entry, 'contentFile', scope);
  checkExists(entry, 'directory', scope);
  const { uri, description, directory, intervalSeconds } = entry;
  const listing = { name: entry.name ?? uri, description, mimeType: entry.mimeType ?? mimeTypeOf(entry.contentFile) };
  const body = resourceBody(entry, scope);
  const resourceAt = (at: string, args: Arguments): Resource => ({
    ...listing,
    uri: at,
    intervalSeconds,
    read: async (context) => toContents(at, await body.whole(args, context), listing.mimeType),
    staticText: async () => (await body.fixed(args)).toString(),
  });

  const unsupported = unsupportedExpression(uri);
  if (unsupported) {
    const fix = 'write {name} for one path segment or {+name} for several, with a name of letters, digits and "_"';
    scope.report('error', ['uri'], `${unsupported} is not supported in a URI; ${fix}`);
  }
  const template = parseUriTemplate(uri);
  if (template) {
    const parameters = declaredParameters(entry.parameters, scope);
    const find = async (at: string) => {
      const values = template.match(at);
      if (!values) return undefined;
      const args = await checkArguments(uri, parameters, values);
      const direct = await valuesWithoutLinks(values, args, entry.parameters, scope.config.tmpDir);
      return {
        ...resourceAt(at, args),
        ...(!isDeepStrictEqual(direct, values) && { leadsTo: template.expand(direct) }),
      };
    };
    return { source: { template: { ...listing, uriTemplate: uri, parameters }, find } };
  }
  if (directory === undefined) return { resource: resourceAt(uri, {}) };
  const hasBody = (entry.content ?? entry.contentFile ?? entry.command) !== undefined;
  return {
    resource: hasBody ? resourceAt(uri, {}) : undefined,
    source: directorySource(entry, directory, scope.config),
  };
}
