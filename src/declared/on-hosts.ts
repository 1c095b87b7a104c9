// A declared tool with `hosts`. Its paths and programs are judged on each host, just before its command runs there.
import { isAbsolute } from 'node:path';
import { shown } from '../catalog/arguments.ts';
import type { Caller } from '../catalog/context.ts';
import type { Arguments, Scalar, Value } from '../catalog/parameter.ts';
import type { Tool } from '../catalog/tool.ts';
import type { ParameterConfig, ToolConfig } from '../config/types.ts';
import type { SshHost } from '../hosts/ssh/host.ts';
import type { ResultFormat } from '../output/format.ts';
import type { Command } from '../process/command.ts';
import { PATH_ON_HOSTS } from '../process/environment.ts';
import { UserError } from '../support/errors.ts';
import { isWithin } from '../support/paths.ts';
import { holdingPaths } from './checked-paths/index.ts';
import { pathRuleOf } from './parameters.ts';
import { MAX_PATH_LENGTH, NOT_THE_ROOT, type PathRule } from './path-rules.ts';
import type { EntryScope } from './scope.ts';
import { scriptSender } from './sent-script.ts';

interface Compiled {
  formatFor(args: Arguments): ResultFormat;
  commandFor(args: Arguments, caller: Caller): Command;
}

/** As checkPath does on this machine. Gives nothing for a path that breaks the rule. */
async function checkPathOn(host: SshHost, value: string, rule: PathRule, signal: AbortSignal) {
  const { kind, roots, cwd, excludesRoots } = rule;
  if (value === '' || value.length > MAX_PATH_LENGTH) return undefined;
  const facts = await host.inspect(isAbsolute(value) ? value : `${roots[0] ?? cwd()}/${value}`, signal);
  if (!facts || (kind && facts.kind !== kind)) return undefined;
  if (roots.length === 0) return value;
  const realRoots: string[] = [];
  for (const root of roots) {
    const found = await host.inspect(root, signal);
    if (found?.kind) realRoots.push(found.realPath);
  }
  if (excludesRoots && realRoots.includes(facts.realPath)) throw new UserError(`The path ${NOT_THE_ROOT}.`);
  return realRoots.some((root) => isWithin(root, facts.realPath)) ? facts.realPath : undefined;
}

async function checkArgumentOn(
  host: SshHost,
  parameter: ParameterConfig,
  value: Value,
  { workingDir = '/', readOnly = false }: ToolConfig,
  signal: AbortSignal,
): Promise<Value> {
  const rule = pathRuleOf(parameter, undefined, () => workingDir, readOnly);
  if (!rule) return value;
  const checked: Scalar[] = [];
  for (const item of [value].flat()) {
    const path = await checkPathOn(host, String(item), rule, signal);
    const got = parameter.secret ? '' : `, but got ${shown(item)}`;
    if (path === undefined)
      throw new UserError(`"${parameter.name}" must be ${rule.words} on the host${got}. Nothing was run.`);
    checked.push(path);
  }
  return Array.isArray(value) ? checked : (checked[0] ?? value);
}

async function requirePrograms(host: SshHost, { requires, env }: ToolConfig, signal: AbortSignal): Promise<void> {
  const missing = requires.length > 0 ? await host.missing(requires, env.PATH ?? PATH_ON_HOSTS, signal) : [];
  if (missing.length > 0)
    throw new UserError(`The host lacks ${missing.join(' and ')}, which this tool requires. Nothing was run.`);
}

/** The arguments with their paths as they are on this host. Throws if the tool cannot run there. */
export async function checkedOn(
  host: SshHost,
  entry: ToolConfig,
  given: Arguments,
  signal: AbortSignal,
): Promise<Arguments> {
  await requirePrograms(host, entry, signal);
  const args: Record<string, Value | undefined> = Object.assign(Object.create(null), given);
  for (const parameter of entry.parameters) {
    const value = args[parameter.name];
    if (value !== undefined) args[parameter.name] = await checkArgumentOn(host, parameter, value, entry, signal);
  }
  return args;
}

export function onHosts(
  tool: Tool,
  entry: ToolConfig,
  scope: EntryScope,
  { formatFor, commandFor }: Compiled,
): Tool | undefined {
  const withScript = scriptSender(entry, scope);
  return scope.hosts.fleetOf(scope.config)?.place(tool, {
    entry,
    format: formatFor,
    async prepare(given, host, caller, signal) {
      const args = await checkedOn(host, entry, given, signal);
      const command = withScript(commandFor(args, caller));
      const env = { ...command.env, SYSGATE_HOST: host.target.host.name };
      return { command: holdingPaths({ ...command, env }, entry, args) };
    },
  });
}
