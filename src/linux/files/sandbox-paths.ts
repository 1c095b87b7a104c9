// What every sandbox must know to keep a path hidden or read-only. A mount sticks to a file or folder, and not to its
// name: it moves with a folder above it that is renamed, and is gone once the file is replaced from outside.
import { dirname } from 'node:path';
import { packagedPath } from '../../support/package.ts';
import { ancestry, isWithin, isWithinAny } from '../../support/paths.ts';
import { type FileSettings, OwnFiles } from './own/list.ts';
import { entryAt, trailOf } from './own/trail.ts';
import { accessUnder } from './profile-paths.ts';

/** The folders above `paths` that a command could rename. Each gets a mount of its own, which cannot be. */
export function foldersToPin(paths: readonly string[], isWritable: (path: string) => boolean): string[] {
  const above = paths.flatMap((path) => ancestry(path).slice(1, -1));
  return [...new Set(above)].filter((folder) => isWritable(folder) && isWritable(dirname(folder)));
}

/** A link on the way to `path` that lies in one of the real paths `write`. No mount can hold a link in place. */
export const replaceableLinkTo = (path: string, write: readonly string[]): string | undefined =>
  trailOf(path).links.find((link) => isWithinAny(write, dirname(link)));

/** The files that may hold any tool's `env`. The packs that come with sysgate hold no secret. */
export function configFilesOf({ inputs }: { readonly inputs: { readonly configFiles: readonly string[] } }): string[] {
  const packs = packagedPath('config/packs');
  return inputs.configFiles.filter((file) => !isWithin(packs, file));
}

interface OwnFileSettings {
  readonly stateDir: string;
  readonly audit?: { readonly file?: string };
  readonly inputs: { readonly configFiles: readonly string[]; readonly tokenFiles: readonly string[] };
}

/**
 * The gateway's own files that a profile, which may write the real paths `write`, would get once they are replaced.
 * It cannot change what is in `kept`.
 */
export function ownFileFaults(write: readonly string[], kept: readonly string[], config: OwnFileSettings): string[] {
  if (write.includes('/')) return [];
  const accessTo = accessUnder({ write, hide: [...kept, config.stateDir] });
  const files = [...configFilesOf(config), ...config.inputs.tokenFiles, config.audit?.file ?? []].flat();
  return files.flatMap((file) => {
    const { links, end } = trailOf(file);
    const exposed = [...links, end].find((path) => accessTo(dirname(path)) === 'write');
    if (!exposed) return [];
    const folder = dirname(exposed);
    const fix = write.includes(folder) ? 'move it out of that folder' : `add ${folder} to "hide"`;
    return `${exposed} cannot be kept hidden: it would show once it is replaced, as ${folder} is writable; ${fix}, or narrow "write"`;
  });
}

/** The scripts that tools, resources and servers run with other rights than those of the profile `name`. */
export function scriptsOfOthers(name: string, config: FileSettings): () => string[] {
  const isOfOther = ({ profile = 'default', hosts }: FileSettings['tools'][number]) => profile !== name || hosts;
  const others = {
    ...config,
    tools: config.tools.filter(isOfOther),
    resources: config.resources.filter(isOfOther),
    mcpServers: config.mcpServers?.filter(isOfOther),
  };
  return () => new OwnFiles(others).scripts();
}

/** How the profile `name`, which may write the real paths `write`, could still choose the script of another's tool. */
export function scriptFaults(name: string, write: readonly string[], config: FileSettings): string[] {
  if (write.length === 0 || write.includes('/')) return [];
  const commands = [...config.tools, ...config.resources, ...(config.mcpServers ?? [])]
    .flatMap(({ command }) => command ?? [])
    .join('\n');
  return scriptsOfOthers(name, config)().flatMap((script) => {
    const { end } = trailOf(script);
    const link = replaceableLinkTo(script, write);
    const risk = 'which a tool with other rights runs';
    if (link) return `it could replace the link ${link}, ${risk}; name ${end} in that tool, or narrow "write"`;
    // A relative name is looked for in each folder that the command may be in, so most such paths are no script's.
    const canBeMade = !entryAt(end) && isWithinAny(write, end) && commands.includes(script);
    return canBeMade ? `it could create ${script}, ${risk}; create that file first, or narrow "write"` : [];
  });
}
