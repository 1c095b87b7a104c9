import { unescape as decodedWherePossible } from 'node:querystring';
import { shown } from '../../catalog/arguments.ts';
import type { ResourceContents } from '../../catalog/content.ts';
import type { CallContext } from '../../catalog/context.ts';
import { UserError } from '../../support/errors.ts';
import type { NewFile, ScratchSpace } from './space.ts';

/** Files are written in batches, since each write measures the space and holds up other changes. */
const BATCH_BYTES = 8 * 1024 * 1024;
const BATCH_FILES = 500;

/** The part of the gateway that copying needs. A worker asks it across their connection. */
export interface ResourceReader {
  readResource(uri: string, context: CallContext): Promise<{ readonly contents: readonly ResourceContents[] }>;
  eachResource(context: CallContext): AsyncIterable<{ readonly uri: string }>;
}

export async function resourceBytes(gateway: ResourceReader, uri: string, context: CallContext): Promise<Buffer> {
  const { contents } = await gateway.readResource(uri, context);
  return Buffer.concat(
    contents.map((item) => ('text' in item ? Buffer.from(item.text) : Buffer.from(item.blob, 'base64'))),
  );
}

function pathBelow(destination: string, rest: string, uri: string): string {
  const names = decodedWherePossible(rest).split('/').filter(Boolean);
  if (names.includes('..')) throw new UserError(`${shown(uri)} has ".." in it. Copy it with CopyResourceToFile.`);
  return [destination || '.', ...names].join('/');
}

/** The resources at or below `prefix`, each with the path that it is copied to. */
async function plan(gateway: ResourceReader, prefix: string, destination: string, context: CallContext) {
  const below = prefix.endsWith('/') ? prefix : `${prefix}/`;
  const uris: string[] = [];
  for await (const { uri } of gateway.eachResource(context)) {
    if (uri === prefix || uri.startsWith(below)) uris.push(uri);
  }
  if (uris.length === 0) {
    throw new UserError(`There are no resources at or below ${shown(prefix)}. ListResources shows what there is.`);
  }
  // When several resources are copied, the destination is a folder. The one at the prefix itself then needs a file
  // name.
  const ownName = uris.length > 1 ? (prefix.split('/').findLast(Boolean) ?? '') : '';
  return uris.map((uri) => ({ uri, path: pathBelow(destination, uri.slice(below.length) || ownName, uri) }));
}

/** Returns the number of resources copied, and of the files that they replaced. */
export async function copyTree(
  {
    gateway,
    space,
    prefix,
    destination,
  }: { gateway: ResourceReader; space: ScratchSpace; prefix: string; destination: string },
  context: CallContext,
): Promise<{ copied: number; replaced: number }> {
  const copies = await plan(gateway, prefix, destination, context);
  const batch: NewFile[] = [];
  let [batchBytes, copied, replaced] = [0, 0, 0];
  try {
    for (const { uri, path } of copies) {
      const bytes = await resourceBytes(gateway, uri, context);
      batch.push({ path, bytes });
      batchBytes += bytes.length;
      if (batchBytes < BATCH_BYTES && batch.length < BATCH_FILES && copied + batch.length < copies.length) continue;
      await space.write(batch.splice(0), context, (oldSize) => {
        copied++;
        if (oldSize !== undefined) replaced++;
      });
      batchBytes = 0;
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message}\n${copied} of ${copies.length} resources were copied.`);
  }
  return { copied, replaced };
}
