import { unescape as decodedWherePossible } from 'node:querystring';
import { RE2JS } from 're2js';
import { percentDecoded } from '../support/uri.ts';
import type { Caller } from './context.ts';
import type { Tool } from './tool.ts';

type Globs = readonly string[];

interface RoleGrant {
  readonly tools?: Globs;
  readonly resources?: Globs;
  readonly prompts?: Globs;
  readonly approve?: Globs;
  readonly hosts?: Globs;
  readonly history?: 'own' | 'all';
}

export type RoleGrants = Readonly<Record<string, RoleGrant>>;

/** The names of the hosts that these names, groups and globs stand for. */
export type HostSelector = (patterns: Globs) => readonly string[];

/** What one caller may see and use. */
export interface Access {
  tool(tool: Pick<Tool, 'name' | 'comesWith' | 'needsGrantByName'>): boolean;
  resource(uri: string): boolean;
  prompt(name: string): boolean;
  /** Whether they may answer for calls of this tool, on each of these hosts. */
  approves(tool: string, hosts?: readonly string[]): boolean;
  /** Whether the history and the console show them the calls and tasks of others. */
  readonly seesEveryCaller: boolean;
}

const always = () => true;

/** Only a role gives the right to approve, or opens one caller's calls to another. */
const EVERYTHING: Access = {
  tool: always,
  resource: always,
  prompt: always,
  approves: () => false,
  seesEveryCaller: false,
};

const WITHOUT_ROLES: Access = { ...EVERYTHING, tool: ({ needsGrantByName }) => !needsGrantByName };

/** `*` is any text, slashes too, and `?` any one character. RE2, since the text is the caller's. */
export function matcher(globs: Globs = []): (text: string) => boolean {
  if (globs.length === 0) return () => false;
  const source = (glob: string) =>
    glob.replace(/[*?]|[^*?]+/g, (part) => (part === '*' ? '.*' : part === '?' ? '.' : RE2JS.quote(part)));
  const pattern = RE2JS.compile(`^(?:${globs.map(source).join('|')})$`, RE2JS.DOTALL);
  return (text) => pattern.test(text);
}

/** ".." could lead out of what a glob names. A template decodes each value alone, whatever stray "%" another holds. */
const climbs = (uri: string) => decodedWherePossible(uri).split('/').includes('..');

function compileRole(role: RoleGrant, selectHosts: HostSelector): Access {
  const { tools = [], resources = [], prompts, approve, hosts, history } = role;
  const isTool = matcher(tools);
  const isApproved = matcher(approve);
  const ownHosts = hosts && new Set(selectHosts(hosts));
  const isOwnHost = (host: string) => ownHosts?.has(host) ?? true;
  const isResource = matcher([...resources.map(percentDecoded), 'sysgate://tasks/*', 'simple-mcp://tasks/*']);
  return {
    tool({ name, comesWith, needsGrantByName }) {
      if (needsGrantByName) return tools.includes(name);
      if (typeof comesWith === 'object') return comesWith.anyOf.some(isTool);
      return comesWith === 'any role' || (comesWith === 'resources' && resources.length > 0) || isTool(name);
    },
    resource: (uri) => isResource(percentDecoded(uri)) && !climbs(uri),
    prompt: matcher(prompts),
    approves: (tool, reached = []) => isApproved(tool) && reached.every(isOwnHost),
    seesEveryCaller: history === 'all',
  };
}

/** Once there are roles, whatever none of a caller's roles grants is denied. */
export function compileRoles(
  grants: RoleGrants | undefined,
  selectHosts: HostSelector = () => [],
): (caller: Caller) => Access {
  const roles = new Map(Object.entries(grants ?? {}).map(([name, role]) => [name, compileRole(role, selectHosts)]));
  return (caller) => {
    // Whoever starts the gateway as their own process has its rights anyway. Their model must still forge no notice.
    if (caller.via === 'local') return caller.isOnStdio ? WITHOUT_ROLES : EVERYTHING;
    if (!grants) return WITHOUT_ROLES;
    const held = caller.roles.flatMap((name) => roles.get(name) ?? []);
    const approves: Access['approves'] = (tool, hosts) => held.some((role) => role.approves(tool, hosts));
    return {
      tool: (tool) => held.some((role) => role.tool(tool)),
      resource: (uri) => held.some((role) => role.resource(uri)),
      prompt: (name) => held.some((role) => role.prompt(name)),
      approves: (tool, hosts = []) => approves(tool) && hosts.every((host) => approves(tool, [host])),
      seesEveryCaller: held.some((role) => role.seesEveryCaller),
    };
  };
}
