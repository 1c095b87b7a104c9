import { resolve } from 'node:path';
import { maskSecrets } from '../catalog/arguments.ts';
import type { Arguments } from '../catalog/parameter.ts';
import { withProgress } from '../catalog/progress.ts';
import { defineTool, type Tool, type ToolAnnotations } from '../catalog/tool.ts';
import type { ToolConfig } from '../config/types.ts';
import type { Command } from '../process/command.ts';
import { cleanEnvironment, findProgram } from '../process/environment.ts';
import { BoundedOutput } from '../support/bounded-output.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { compileOutputSchema, type SchemaCheck } from './output-schema.ts';
import { declaredParameters } from './parameters.ts';
import { describeCommand } from './preview.ts';
import { commandResult, isBinary } from './result.ts';
import type { EntryScope } from './scope.ts';
import { compileCommand } from './template/command.ts';
import { compileText } from './template/text.ts';

function annotationsOf({ readOnly, destructive, idempotent }: ToolConfig): ToolAnnotations | undefined {
  if ((readOnly ?? destructive ?? idempotent) === undefined) return undefined;
  return { readOnlyHint: readOnly, destructiveHint: destructive, idempotentHint: idempotent };
}

async function schemaCheckOf({ outputSchema }: ToolConfig, scope: EntryScope): Promise<SchemaCheck | undefined> {
  try {
    return outputSchema && (await compileOutputSchema({ ...outputSchema, type: 'object' }));
  } catch (error) {
    scope.report('error', ['outputSchema'], `outputSchema is not a valid JSON Schema: ${messageOf(error)}`);
    return undefined;
  }
}

function hasRequiredPrograms(
  { requires, origin }: ToolConfig,
  searchPath: string | undefined,
  scope: EntryScope,
): boolean {
  const missing = requires.filter(
    (name) => !findProgram(name.includes('/') ? resolve(origin.directory, name) : name, searchPath),
  );
  if (missing.length > 0)
    scope.report('warning', ['requires'], `left out, because ${missing.join(' and ')} is not installed`);
  return missing.length === 0;
}

/** The tool that a config entry describes, or nothing where a program that it requires is missing. */
export async function declaredTool(entry: ToolConfig, scope: EntryScope): Promise<Tool | undefined> {
  const { name, title, description, concurrency, timeoutSeconds, output, outputSchema } = entry;
  const { limits } = scope.config;
  const cwd = entry.workingDir ?? scope.defaultDirectory;
  const env = { ...cleanEnvironment(entry.envVars), ...entry.env };
  const parameters = declaredParameters(entry.parameters, scope, cwd);
  const program = scope.checked('command', compileCommand(entry.command, entry.parameters, entry.origin.directory));
  const stdin =
    entry.stdin === undefined ? undefined : scope.checked('stdin', compileText(entry.stdin, entry.parameters));
  const format = { ...entry, checkSchema: await schemaCheckOf(entry, scope) };
  if (!hasRequiredPrograms(entry, env.PATH, scope)) return undefined;

  const commandFor = (args: Arguments): Command => {
    const invocation = program.render(args);
    return {
      argv: invocation.argv,
      env: { ...env, ...invocation.env },
      cwd,
      stdin: stdin?.render(args),
      timeoutSeconds,
    };
  };

  return defineTool({
    ...{ name, title, description, parameters, concurrency },
    annotations: annotationsOf(entry),
    outputSchema: outputSchema && { ...outputSchema, type: 'object' },
    boundsOwnOutput: true,
    preview(args) {
      // With the real values first, so that a dry run refuses what a run would.
      commandFor(args);
      return describeCommand(commandFor(maskSecrets(args, parameters)), entry.envVars);
    },
    async run(args, context) {
      if (entry.confirm)
        throw new UserError(`${name} needs a person's approval, and this gateway has no way to ask for it.`);
      const stdout = new BoundedOutput(
        entry.maxOutputBytes ?? (isBinary(output) ? limits.maxBinaryBytes : limits.maxOutputBytes),
      );
      const stderr = output === 'text' ? undefined : new BoundedOutput(limits.maxOutputBytes);
      const running = scope.runner.run(commandFor(args), {
        signal: context.signal,
        stdout: stdout.write,
        stderr: stderr?.write,
      });
      const outcome = await withProgress(context, () => (stderr ?? stdout).lastLine(), running);
      return commandResult(format, outcome, stdout, stderr);
    },
  });
}
