// Makes a Tool of a ChangeMaker, for this machine or for hosts, with its undo.
import type { Effects } from '../catalog/approval.ts';
import { type Change, foldPreviews } from '../catalog/change.ts';
import type { CallContext } from '../catalog/context.ts';
import type { Arguments, Parameters } from '../catalog/parameter.ts';
import {
  defineTool,
  type Journal,
  mayChange,
  type Tool,
  type ToolContext,
  type ToolDefinition,
} from '../catalog/tool.ts';
import type { Config } from '../config/types.ts';
import type { Host } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { followJob } from '../hosts/run.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { finish } from './finish.ts';
import { keptHere, reachChange } from './kept-at.ts';
import type { ChangeMaker, Examined } from './maker.ts';
import { changeIn, guardPlan } from './report.ts';
import { localSite, remoteSite, type Site } from './site.ts';
import { undoMaker } from './undo.ts';
import { framed } from './wording.ts';

/** It becomes part of a folder's name. */
const CHANGE_ID = /^[0-9a-f]{12}$/;

/** `host` is this machine with the tool's profile. */
interface Surroundings {
  readonly config: Config;
  readonly hosts: Hosts;
  readonly host: Host;
}

/** A tool as yet without its work, which `changingTool` gives it. */
export const describeTool = <const P extends Parameters>(description: Omit<ToolDefinition<P>, 'run'>): Tool =>
  defineTool({ ...description, run: () => Promise.reject(new Error(`${description.name} has no work.`)) });

function siteOf(name: string | undefined, { entry }: ChangeMaker, { config, hosts, host }: Surroundings): Site {
  if (name === undefined) return localSite(config, hosts, host);
  const fleet = hosts.fleetOf(config);
  const known = fleet?.hosts.find((other) => other.name === name);
  if (!fleet || !known) throw new UserError(`The host ${name} is no longer in the config.`);
  const runAs = entry.profile === undefined ? undefined : config.profiles[entry.profile]?.user;
  return remoteSite(config, fleet.host(known, { runAs }));
}

const approvedOn =
  ({ remote }: Site, { call: { basis } }: ToolContext) =>
  (): string | undefined => {
    const approved = basis?.[remote?.name ?? ''];
    if (basis && approved === undefined)
      throw new UserError('Nothing was run, since the approver saw no preview of it.');
    return approved;
  };

/** A host that cannot be examined is shown as that, and nothing will run there. If none can, the call is refused. */
async function effectsOn(sites: readonly Site[], examine: (site: Site) => Promise<Examined>): Promise<Effects> {
  const answers = await Promise.allSettled(sites.map(examine));
  const [first] = answers;
  if (first?.status === 'rejected' && answers.every(({ status }) => status === 'rejected')) throw first.reason;
  const examined = answers.map((answer, at) => {
    const name = sites[at]?.remote?.name;
    if (answer.status === 'fulfilled') return { name, ...answer.value };
    const text = `Nothing will be run here. ${messageOf(answer.reason)}`;
    return { name, previews: [{ kind: 'text', text } as const], followUps: [], basis: undefined };
  });
  const previews = examined.flatMap(({ name, previews }) =>
    previews.map((preview) => (name ? { ...preview, hosts: [name] } : preview)),
  );
  const followUps = examined.flatMap((one) => one.followUps).map((step) => [JSON.stringify(step), step] as const);
  return {
    previews: foldPreviews(previews),
    followUps: [...new Map(followUps).values()],
    basis: Object.fromEntries(examined.flatMap(({ name = '', basis }) => (basis === undefined ? [] : [[name, basis]]))),
  };
}

function onThisMachine(tool: Tool, maker: ChangeMaker, site: Site): Tool {
  return {
    ...tool,
    run(args, context) {
      const output = { share: <Format>(format: Format) => format, keepOutput: () => context.call.keepOutput() };
      const share = { site, context, output, turn: Promise.resolve(), approved: approvedOn(site, context) };
      return followJob(maker.start(args, share), context);
    },
  };
}

function onHosts(tool: Tool, maker: ChangeMaker, { config, hosts }: Surroundings): Tool | undefined {
  return hosts.fleetOf(config)?.place(tool, {
    entry: maker.entry,
    format: maker.format,
    start(args, host, context, output, turn) {
      const site = remoteSite(config, host);
      return maker.start(args, { site, context, output, turn, approved: approvedOn(site, context) });
    },
  });
}

function placed(tool: Tool, maker: ChangeMaker, surroundings: Surroundings): Tool | undefined {
  const site = (name?: string) => siteOf(name, maker, surroundings);
  const runner = maker.entry.hosts ? onHosts(tool, maker, surroundings) : onThisMachine(tool, maker, site());
  if (!runner) return undefined;
  return {
    ...runner,
    showsEffects: true,
    async beforeApproval(args: Arguments, context: CallContext) {
      runner.preview?.(args);
      return effectsOn(runner.hostsOf?.(args).map(site) ?? [site()], (one) => maker.examine(args, one, context));
    },
    async run(args, context) {
      const result = await runner.run(args, context);
      return framed(result, context.call.change(), context.call.id);
    },
  };
}

function journalOf(tool: Tool, maker: ChangeMaker, surroundings: Surroundings, isUndo = false): Journal | undefined {
  const { journal } = maker;
  if (!journal) return undefined;
  const known = { tool: tool.name, isReversible: journal.isReversible };
  const keptAt = maker.entry.hosts ? undefined : keptHere(surroundings.config);
  return {
    reaches: async (id, at) => keptAt !== undefined && CHANGE_ID.test(id) && reachChange(surroundings.config, id, at),
    pending(args): Change | undefined {
      if (!mayChange(tool, args)) return undefined;
      const hosts = tool.hostsOf?.(args);
      const parts = (hosts ?? [undefined]).map((host) => ({ host, state: 'unknown', steps: [] }) as const);
      return { ...known, state: 'unknown', parts, keptAt, undoes: isUndo ? String(args.id) : undefined };
    },
    async settle(id, host) {
      if (!CHANGE_ID.test(id)) throw new UserError('That is no ID of a change.');
      const site = siteOf(host, maker, surroundings);
      const seen = await finish(site, id, { patienceSeconds: 0, mayStartLate: true });
      if (seen.state !== 'orphan') return changeIn(seen, seen.about ?? known, site);
      // With no word of what it is about, it has not saved anything yet either.
      const { about } = seen;
      const plan = about ? guardPlan(journal.followUps(about, site, about.undoes ?? id), about, site) : {};
      return changeIn(await finish(site, id, { patienceSeconds: 0, guardPlan: plan }), about ?? known, site);
    },
  };
}

function undoOf({ name }: Tool, maker: ChangeMaker, surroundings: Surroundings): Tool | undefined {
  if (!maker.journal?.isReversible) return undefined;
  const check = async (id: unknown) => {
    if (!CHANGE_ID.test(String(id))) throw new UserError('must be the ID of a change');
    return String(id);
  };
  const bare = describeTool({ name, description: '', parameters: { id: { type: 'string', check } } });
  const undo = placed(bare, undoMaker(name, maker.entry, maker.journal), surroundings);
  return undo && { ...undo, journal: journalOf(undo, maker, surroundings, true) };
}

/** `tool` with the maker's work in place of its own. Nothing if it is for hosts, and the config has none. */
export function changingTool(tool: Tool, maker: ChangeMaker, surroundings: Surroundings): Tool | undefined {
  const changing = placed(tool, maker, surroundings);
  const journal = changing && journalOf(changing, maker, surroundings);
  return changing && { ...changing, journal: journal && { ...journal, undo: undoOf(tool, maker, surroundings) } };
}
