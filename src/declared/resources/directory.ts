import type { Resource, ResourceSource } from '../../catalog/resource.ts';
import type { ResourceConfig } from '../../config/types.ts';
import { readBounded } from '../../linux/files/read.ts';
import { fileWithin, walkFiles } from '../../linux/files/walk.ts';
import { percentDecoded } from '../../support/uri.ts';
import { isText, mimeTypeOf, toContents } from './contents.ts';

/** Each file below `root` as a resource. Nothing is read until it is asked for. */
export function directorySource(
  { uri, description, intervalSeconds }: ResourceConfig,
  root: string,
  maxBytes: number,
): ResourceSource {
  const prefix = uri.endsWith('/') ? uri : `${uri}/`;
  const namesIn = (fileUri: string) => percentDecoded(fileUri.slice(prefix.length)).split('/');

  function fileResource(names: readonly string[]): Resource {
    const name = names.join('/');
    const fileUri = prefix + names.map(encodeURIComponent).join('/');
    const mimeType = mimeTypeOf(name);
    const bytes = () => readBounded(`${root}/${name}`, maxBytes, root);
    return {
      ...{ uri: fileUri, name, description, mimeType, intervalSeconds },
      read: async () => toContents(fileUri, await bytes(), mimeType),
      async staticText() {
        const content = await bytes();
        return isText(content) ? content.toString() : '';
      },
    };
  }

  return {
    async *list(_context, after) {
      for await (const names of walkFiles(root, after ? namesIn(after) : [])) yield fileResource(names);
    },
    async find(fileUri) {
      if (!fileUri.startsWith(prefix)) return undefined;
      const names = namesIn(fileUri);
      if (names.some((name) => name === '' || name === '.' || name === '..')) return undefined;
      return (await fileWithin(root, names.join('/'))) ? fileResource(names) : undefined;
    },
  };
}
