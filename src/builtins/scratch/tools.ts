import { defineTool, type Tool } from '../../catalog/tool.ts';
import type { Config } from '../../config/types.ts';
import { OwnFiles } from '../../linux/files/own/list.ts';
import { pageBytes, pageWithNote } from '../../linux/files/page.ts';
import { MAX_PATTERN_LENGTH } from '../../process/pattern/pool.ts';
import type { Requester } from '../../support/limiter.ts';
import { counted, formatBytes } from '../../support/units.ts';
import { copyTree, type ResourceReader, resourceBytes } from './copy.ts';
import { ScratchSpace } from './space.ts';

interface ScratchOptions {
  readonly root: string;
  readonly config: Config;
  readonly gateway: () => ResourceReader;
}

const MAX_NAMES = 1000;

const path = { type: 'string', maxLength: 4096, description: 'Relative to the scratch space.' } as const;
const reads = { readOnlyHint: true };
const changes = { destructiveHint: true, openWorldHint: false };

function listing(names: readonly string[], offset: number, maxBytes: number): string {
  const lines: string[] = [];
  let total = 0;
  for (const name of names.slice(offset, offset + MAX_NAMES)) {
    // Quoted if need be, so that one name cannot pass for two.
    const line = /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
    total += Buffer.byteLength(line) + 1;
    if (total > maxBytes && lines.length > 0) break;
    lines.push(line);
  }
  const next = offset + lines.length;
  if (next < names.length) lines.push(`[${names.length - next} more: call ListDirectory again with offset ${next}.]`);
  return (
    lines.join('\n') || (names.length > 0 ? `[There are only ${names.length} entries.]` : '[The folder is empty.]')
  );
}

/** The file tools of the scratch space. */
export function scratchTools({ root, config, gateway }: ScratchOptions): Tool[] {
  const { limits } = config;
  const space = new ScratchSpace(root, limits, () => new OwnFiles(config));
  const maxBytes = pageBytes(limits.maxOutputBytes);

  async function save(path: string, bytes: Buffer, requester: Requester): Promise<string> {
    let outcome = 'File created successfully';
    await space.write([{ path, bytes }], requester, (oldSize) => {
      if (oldSize !== undefined) outcome = `Replaced the existing file of ${formatBytes(oldSize)} with a new one`;
    });
    return `${outcome} (${formatBytes(bytes.length)}).`;
  }

  return [
    defineTool({
      name: 'CreateFile',
      description: 'Create or overwrite a file in the scratch space. Missing folders are created.',
      annotations: changes,
      parameters: { path, content: { type: 'string', description: 'The whole text of the file.' } },
      run: ({ path, content }, context) => save(path, Buffer.from(content), context),
    }),
    defineTool({
      name: 'ReadFile',
      description: 'Read a text file in the scratch space. A long one comes in pages.',
      annotations: reads,
      boundsOwnOutput: true,
      parameters: { path, offset: { type: 'integer', default: 0, min: 0, description: 'The byte to start at.' } },
      async run({ path, offset }) {
        const page = await space.read(path, offset, maxBytes);
        return page.end - page.start === page.size && page.exact ? page.text : pageWithNote(page, 'ReadFile');
      },
    }),
    defineTool({
      name: 'DeleteFile',
      description: 'Delete a file in the scratch space.',
      annotations: changes,
      parameters: { path },
      async run({ path }, context) {
        await space.deleteFile(path, context);
        return 'File deleted successfully.';
      },
    }),
    defineTool({
      name: 'ReplaceInFile',
      description: 'Replace the first match of a regular expression, or every match, in a file in the scratch space.',
      annotations: changes,
      parameters: {
        path,
        pattern: {
          type: 'string',
          maxLength: MAX_PATTERN_LENGTH,
          description: 'RE2 syntax. A dot stops at the end of a line.',
        },
        replacement: { type: 'string', description: '$1 or ${1} is the first group, $$ a dollar sign.' },
        replaceAll: { type: 'boolean', default: false, description: 'Replace every match.' },
      },
      async run({ path, pattern, replacement, replaceAll }, context) {
        const count = await space.replace(path, { pattern, replacement, all: replaceAll }, context);
        return `File modified successfully (${counted(count, 'match', 'matches')} replaced).`;
      },
    }),
    defineTool({
      name: 'ListDirectory',
      description: 'List a folder in the scratch space. Folders end in "/".',
      annotations: reads,
      boundsOwnOutput: true,
      parameters: {
        path: { ...path, default: '.' },
        offset: { type: 'integer', default: 0, min: 0, description: 'How many entries to skip.' },
      },
      run: async ({ path, offset }) => listing(await space.list(path), offset, maxBytes),
    }),
    defineTool({
      name: 'CreateDirectory',
      description: 'Create a folder, and any missing above it, in the scratch space.',
      annotations: { ...changes, destructiveHint: false, idempotentHint: true },
      parameters: { path },
      async run({ path }, context) {
        await space.createFolder(path, context);
        return 'Directory created successfully.';
      },
    }),
    defineTool({
      name: 'RemoveDirectory',
      description: 'Remove an empty folder from the scratch space.',
      annotations: changes,
      parameters: { path },
      async run({ path }, context) {
        await space.removeFolder(path, context);
        return 'Directory removed successfully.';
      },
    }),
    defineTool({
      name: 'CopyResourceToFile',
      description: 'Save a resource as a file in the scratch space.',
      annotations: changes,
      parameters: { resourceURI: { type: 'string', description: 'The URI of the resource.' }, path },
      run: async ({ resourceURI, path }, context) =>
        save(path, await resourceBytes(gateway(), resourceURI, context), context),
    }),
    defineTool({
      name: 'CopyResourceTree',
      description: 'Save every resource below a URI as files in a folder of the scratch space.',
      annotations: changes,
      concurrency: 2,
      parameters: {
        resourcePrefix: { type: 'string', description: 'The start of the URIs, up to a "/".' },
        destinationPath: path,
      },
      async run({ resourcePrefix: prefix, destinationPath: destination }, context) {
        const { copied, replaced } = await copyTree({ gateway: gateway(), space, prefix, destination }, context);
        const note = replaced > 0 ? ` That replaced ${counted(replaced, 'existing file')}.` : '';
        return `Successfully copied ${counted(copied, 'resource')} to ${destination}.${note}`;
      },
    }),
  ];
}
