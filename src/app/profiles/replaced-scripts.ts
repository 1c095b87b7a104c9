// A mount keeps a profile from changing a script that a tool with other rights runs. The mount is lost when that file is
// replaced, as by an editor or a deployment, and a command that is running by then can rewrite the new one. So the
// gateway notes which file each such script is, and runs no other in its place.
import { dirname } from 'node:path';
import type { Resource } from '../../catalog/resource.ts';
import type { Tool } from '../../catalog/tool.ts';
import { realPath } from '../../config/paths.ts';
import { DEFAULT_PROFILE } from '../../config/profiles.ts';
import type { Config } from '../../config/types.ts';
import type { Confined, Confinement } from '../../declared/confinement.ts';
import type { InstallRecord } from '../../install/record.ts';
import { type FileSettings, OwnFiles } from '../../linux/files/own/list.ts';
import { entryAt, trailOf } from '../../linux/files/own/trail.ts';
import { accessUnder } from '../../linux/files/profile-paths.ts';
import { scriptsOfOthers } from '../../linux/files/sandbox-paths.ts';
import { UserError } from '../../support/errors.ts';
import { usedProfiles } from './entries.ts';

interface ProtectedScript {
  readonly path: string;
  /** The profile that may write to its folder. */
  readonly profile: string;
  readonly identity: string;
}

/** An inode's number is soon used again, hence its birth. An edit in place changes neither. */
function identityOf(path: string): string {
  const stats = entryAt(path);
  return stats ? `${stats.ino} ${stats.birthtimeMs}` : '';
}

function scriptsInWrite(name: string, config: Config): string[] {
  const profile = config.profiles[name];
  // Whoever may write everything can change bash itself.
  if (!profile || profile.write.includes('/')) return [];
  const accessTo = accessUnder(profile, config.tmpDir);
  return scriptsOfOthers(name, config)()
    .map(realPath)
    .filter((path) => accessTo(dirname(path)) === 'write');
}

/** `config` with no commands but those of `entry`. */
const onlyEntry = (entry: Confined, config: Config): FileSettings => ({
  ...config,
  tools: config.tools.filter((tool) => tool === entry),
  resources: config.resources.filter((resource) => resource === entry),
  mcpServers: [],
  builtins: entry === config.builtins.files ? config.builtins : undefined,
});

function checkedTool(tool: Tool, check: () => void): Tool {
  const { beforeApproval, journal } = tool;
  return {
    ...tool,
    beforeApproval: async (args, context) => {
      check();
      return beforeApproval?.(args, context);
    },
    journal: journal?.undo ? { ...journal, undo: checkedTool(journal.undo, check) } : journal,
    async run(args, context) {
      check();
      return tool.run(args, context);
    },
  };
}

const checkedResource = (resource: Resource | undefined, check: () => void): Resource | undefined =>
  resource && {
    ...resource,
    async read(context) {
      check();
      return resource.read(context);
    },
  };

/** One for each gateway, since a changed script causes a reload, which must not accept it. */
export class ProtectedScripts {
  readonly #noted: ProtectedScript[] = [];

  /** `confinement`, whose tools and resources are refused where a script of theirs has been replaced. */
  guarding(confinement: Confinement, config: Config, record?: InstallRecord): Confinement {
    for (const profile of record ? Object.keys(record.profiles) : usedProfiles(config)) {
      const paths = record ? (record.scripts?.[profile] ?? []) : scriptsInWrite(profile, config);
      for (const path of paths) this.#note(path, profile);
    }
    if (this.#noted.length === 0) return confinement;
    const checkFor = (entry: Confined) => {
      const settings = onlyEntry(entry, config);
      return () => this.#refuseReplaced(entry, settings);
    };
    return {
      ...confinement,
      tool: (entry, tool) => checkedTool(confinement.tool(entry, tool), checkFor(entry)),
      resource(entry, given) {
        const [{ resource, source }, check] = [confinement.resource(entry, given), checkFor(entry)];
        if (entry.command === undefined) return { resource, source };
        return {
          resource: checkedResource(resource, check),
          source: source && { ...source, find: async (...args) => checkedResource(await source.find(...args), check) },
        };
      },
    };
  }

  #note(path: string, profile: string): void {
    const isNoted = this.#noted.some((script) => script.path === path && script.profile === profile);
    if (!isNoted && entryAt(path)) this.#noted.push({ path, profile, identity: identityOf(path) });
  }

  #refuseReplaced({ profile: own = DEFAULT_PROFILE, hosts }: Confined, settings: FileSettings): void {
    const replaced = this.#noted.filter(
      ({ path, profile, identity }) => (hosts || profile !== own) && identityOf(path) !== identity,
    );
    if (replaced.length === 0) return;
    const trails = new OwnFiles(settings).scripts().map((script) => trailOf(script));
    const found = replaced.find(({ path }) => trails.some(({ end, links }) => end === path || links.includes(path)));
    if (!found) return;
    throw new UserError(
      `Nothing was run: ${found.path} has been replaced, so a running command of the profile "${found.profile}" may have ` +
        "changed it. The gateway's owner can read it, and then restart the gateway (under an install, sysgate.socket). To replace it freely, keep it outside " +
        'that profile\'s "write".',
    );
  }
}
