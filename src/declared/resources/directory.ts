import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Resource, ResourceSource } from '../../catalog/resource.ts';
import type { Config, ResourceConfig } from '../../config/types.ts';
import { isKeyBelow, isPrivateKey } from '../../linux/files/private-files.ts';
import { accessUnder } from '../../linux/files/profile-paths.ts';
import { readBounded } from '../../linux/files/read.ts';
import { fileWithin, isHiddenName, walkFiles } from '../../linux/files/walk.ts';
import { UserError } from '../../support/errors.ts';
import { percentDecoded } from '../../support/uri.ts';
import { isText, mimeTypeOf, toContents } from './contents.ts';

/** Each file below `root` as a resource, but for those that callers may not read. Nothing is read until it is asked for. */
export function directorySource(
  { uri, description, intervalSeconds, profile = 'default' }: ResourceConfig,
  root: string,
  config: Config,
): ResourceSource {
  const prefix = uri.endsWith('/') ? uri : `${uri}/`;
  const namesIn = (fileUri: string) => percentDecoded(fileUri.slice(prefix.length)).split('/');
  const uriOf = (name: string) => prefix + name.split('/').map(encodeURIComponent).join('/');

  // Folders that share a URI are merged, and of two files with one name the later folder's is served.
  const folders = config.resources.flatMap((entry) => (entry.uri === uri && entry.directory) || []);
  const laterFolders = folders.slice(folders.indexOf(root) + 1);
  const isInLaterFolder = async (name: string) =>
    (await Promise.all(laterFolders.map((folder) => fileWithin(folder, name)))).some(Boolean);

  /** `realName` differs from `name` where that is, or passes through, a link. */
  function fileResource(name: string, realRoot: string, realName: string): Resource {
    const mimeType = mimeTypeOf(name);
    const bytes = () => readBounded(join(realRoot, realName), config.limits.maxBinaryBytes, { isReal: true });
    return {
      ...{ uri: uriOf(name), name, description, mimeType, intervalSeconds },
      ...(realName !== name && { leadsTo: uriOf(realName) }),
      async read() {
        const content = await bytes();
        if (!isPrivateKey(content)) return toContents(uriOf(name), content, mimeType);
        throw new UserError(`${uriOf(name)} holds a private key. Only a resource with "contentFile" serves one.`);
      },
      async staticText() {
        const content = await bytes();
        return isText(content) && !isPrivateKey(content) ? content.toString() : '';
      },
    };
  }

  /** For one request: gives the resource for a file, unless callers may not read it. */
  async function openFolder() {
    const { OwnFiles } = await import('../../linux/files/own/list.ts');
    const own = new OwnFiles(config);
    const accessTo = accessUnder(config.profiles[profile] ?? { write: [], hide: [] }, config.tmpDir);
    const realRoot = await realpath(root).catch(() => root);
    return (name: string, real = join(realRoot, name)) => {
      const realName = relative(realRoot, real);
      const isHidden = [name, realName].some((path) => path.split('/').some(isHiddenName));
      const isPrivate = isHidden || isKeyBelow(realRoot, real);
      if (isPrivate || accessTo(real) === 'hidden' || own.objection(real, 'read')) return undefined;
      return fileResource(name, realRoot, realName);
    };
  }

  return {
    async *list(_context, after) {
      const resourceFor = await openFolder();
      for await (const { names, target } of walkFiles(root, after ? namesIn(after) : [])) {
        const resource = resourceFor(names.join('/'), target);
        if (resource && !(await isInLaterFolder(resource.name))) yield resource;
      }
    },
    async find(fileUri) {
      if (!fileUri.startsWith(prefix)) return undefined;
      const names = namesIn(fileUri);
      if (names.some((name) => name === '' || name === '.' || name === '..')) return undefined;
      const real = await fileWithin(root, names.join('/'));
      return real ? (await openFolder())(names.join('/'), real) : undefined;
    },
  };
}
