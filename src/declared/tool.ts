import { resolve } from 'node:path';
import { maskSecrets } from '../catalog/arguments.ts';
import type { Caller } from '../catalog/context.ts';
import type { ObjectSchema } from '../catalog/input-schema.ts';
import type { Arguments } from '../catalog/parameter.ts';
import { defineTool, type Tool, type ToolAnnotations } from '../catalog/tool.ts';
import type { ToolConfig } from '../config/types.ts';
import { runCommand } from '../hosts/run.ts';
import { commandLineOf } from '../output/command-line.ts';
import { isBinary } from '../output/format.ts';
import { schemaCheck } from '../output/output-schema.ts';
import { describeCommand } from '../output/preview.ts';
import type { Command } from '../process/command.ts';
import { cleanEnvironment, findProgram } from '../process/environment.ts';
import { messageOf } from '../support/errors.ts';
import { withSourceFolded } from '../support/source-lines.ts';
import { foldersOfOtherProfiles, holdingPaths } from './checked-paths/index.ts';
import { declaredParameters } from './parameters.ts';
import type { EntryScope } from './scope.ts';
import { declaredSecrets } from './secrets.ts';
import { declaredFolder, declaredVariables } from './surroundings.ts';
import { compileCommand } from './template/command.ts';
import { deferred } from './template/deferred.ts';
import { compileText } from './template/text.ts';

const OTHER_COMMANDS = ['preview', 'verify', 'undo'] as const;

function annotationsOf({ readOnly, destructive, idempotent }: ToolConfig): ToolAnnotations | undefined {
  if ((readOnly ?? destructive ?? idempotent) === undefined) return undefined;
  return { readOnlyHint: readOnly, destructiveHint: destructive, idempotentHint: idempotent };
}

async function checkedOutputSchema({ outputSchema }: ToolConfig, scope: EntryScope): Promise<ObjectSchema | undefined> {
  if (!outputSchema) return undefined;
  const schema: ObjectSchema = { ...outputSchema, type: 'object' };
  await schemaCheck(schema).catch((error) =>
    scope.report('error', ['outputSchema'], `outputSchema is not a valid JSON Schema: ${messageOf(error)}`),
  );
  return schema;
}

function confirmOf({ confirm, parameters, hosts }: ToolConfig, scope: EntryScope): Tool['confirm'] {
  if (typeof confirm === 'boolean') return confirm || undefined;
  const known = hosts ? [...parameters, { name: 'host', type: 'string', required: true } as const] : parameters;
  const message = scope.checked('confirm', compileText(confirm, known));
  return (args) => message.render(args);
}

function hasRequiredPrograms(
  { requires, origin }: ToolConfig,
  searchPath: string | undefined,
  scope: EntryScope,
): boolean {
  const missing: string[] = [];
  for (const name of requires) {
    const program = name.includes('/') ? resolve(origin.directory, name) : name;
    if (!findProgram(program, searchPath)) missing.push(name);
  }
  if (missing.length > 0)
    scope.report('warning', ['requires'], `left out, because ${missing.join(' and ')} is not installed`);
  return missing.length === 0;
}

/** The tool that a config entry describes, or nothing where a program that it requires is missing. */
export async function declaredTool(entry: ToolConfig, scope: EntryScope): Promise<Tool | undefined> {
  const { name, title, description, concurrency, timeoutSeconds, output, ignoreExitCodes } = entry;
  const { limits } = scope.config;
  const cwd = () => entry.workingDir ?? (entry.hosts ? '/' : scope.defaultDirectory);
  const env = { ...cleanEnvironment(entry.envVars), ...entry.env };
  const use = { isRemote: entry.hosts !== undefined, isReadOnly: entry.readOnly === true };
  const parameters = declaredParameters(entry.parameters, scope, entry.workingDir, use);
  const variables = declaredVariables(entry, scope);
  const secrets = declaredSecrets(entry, scope.config, env, parameters);
  const folderFor = declaredFolder(entry, scope) ?? cwd;
  const surroundings = {
    stdin: entry.stdin,
    env: variables.templates,
    isReadOnly: use.isReadOnly,
    hasWorkingDir: entry.workingDir !== undefined,
    isFromPack: entry.isFromPack,
  };
  const compiled = (key: string, command: ToolConfig['command']) => {
    const isMain = key === 'command';
    const around = isMain ? surroundings : { ...surroundings, stdin: undefined };
    const compile = () =>
      compileCommand(command, entry.parameters, entry.origin.directory, around, isMain ? ignoreExitCodes : []);
    // Checking a pack's long scripts would slow every start, and the test suite has checked them.
    return entry.isFromPack ? deferred(compile) : scope.checked(key, compile());
  };
  const program = compiled('command', entry.command);
  const [preview, verify, undo] = OTHER_COMMANDS.map((key) => (entry[key] ? compiled(key, entry[key]) : undefined));
  const programs = { command: program, preview, verify, undo };
  const stdin =
    entry.stdin === undefined ? undefined : scope.checked('stdin', compileText(entry.stdin, entry.parameters));
  const confirm = confirmOf(entry, scope);
  const outputSchema = await checkedOutputSchema(entry, scope);
  const format = {
    ...{ name, output, outputSchema, timeoutSeconds, ignoreExitCodes },
    maxStdoutBytes: entry.maxOutputBytes ?? (isBinary(output) ? limits.maxBinaryBytes : limits.maxOutputBytes),
    maxStderrBytes: limits.maxOutputBytes,
    emptyResult: scope.config.emptyResult,
    mask: entry.mask,
  };
  const formatFor = (args: Arguments) => ({ ...format, secrets: secrets.toMask(args) });
  if (!entry.hosts && !hasRequiredPrograms(entry, env.PATH, scope)) return undefined;

  const commandOf = (key: keyof typeof programs, args: Arguments, caller?: string): Command => {
    const invocation = (programs[key] ?? program).render(args);
    // Only a dry run has no caller.
    const ofCall =
      caller !== undefined
        ? { ...secrets.variables(), ...foldersOfOtherProfiles(entry, scope.config, args), SYSGATE_CALLER: caller }
        : secrets.shownVariables();
    return {
      ...invocation,
      env: { ...env, ...variables.render(args), ...invocation.env, ...ofCall },
      cwd: folderFor(args),
      stdin: key === 'command' ? stdin?.render(args) : undefined,
      timeoutSeconds,
    };
  };
  const commandFor = (args: Arguments, caller?: Caller) => commandOf('command', args, caller?.name);

  const tool = defineTool({
    ...{ name, title, description, parameters, concurrency, confirm, outputSchema },
    async: entry.async,
    secondPerson: entry.secondPerson,
    annotations: annotationsOf(entry),
    boundsOwnOutput: true,
    detaches: true,
    commandLine(args) {
      // Not the tool's `env`: beside a value it may hold a password, as a database's URL does.
      const folder = entry.workingDir && folderFor(args);
      const invocation = program.render(args);
      const script = entry.source && invocation.script ? withSourceFolded(invocation.script) : invocation.script;
      return commandLineOf({ ...invocation, script, stdin: stdin?.render(args), cwd: folder });
    },
    preview(args) {
      // With the real values first, so that a dry run refuses what a run would.
      commandFor(args);
      const command = commandFor(maskSecrets(args, parameters));
      if (entry.profile === undefined) return describeCommand(command, entry.envVars);
      const hasFolder = entry.workingDir ?? entry.hosts;
      const shown = hasFolder ? command : { ...command, cwd: "the profile's private folder" };
      return `profile: ${entry.profile}\n${describeCommand(shown, entry.envVars)}`;
    },
    run(args, context) {
      const command = holdingPaths(commandFor(args, context.caller), entry, args);
      return runCommand(scope.host, command, formatFor(args), context);
    },
  });
  if (preview || verify || undo || entry.saves || entry.lock) {
    return (await import('./change.ts')).asChange(tool, entry, scope, { formatFor, programs, commandOf });
  }
  return entry.hosts ? (await import('./on-hosts.ts')).onHosts(tool, entry, scope, { formatFor, commandFor }) : tool;
}
