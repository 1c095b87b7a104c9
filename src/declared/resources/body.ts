import type { CallContext } from '../../catalog/context.ts';
import type { Arguments } from '../../catalog/parameter.ts';
import type { ResourceConfig } from '../../config/types.ts';
import { readBounded } from '../../linux/files/read.ts';
import { isBinary } from '../../output/format.ts';
import { cleanEnvironment } from '../../process/environment.ts';
import { failureOf } from '../../process/outcome.ts';
import { BoundedOutput, boundText, trimNewlines } from '../../support/bounded-output.ts';
import { UserError } from '../../support/errors.ts';
import { formatBytes } from '../../support/units.ts';
import { holdingPaths } from '../checked-paths/index.ts';
import type { EntryScope } from '../scope.ts';
import { compileCommand } from '../template/command.ts';
import { compileText } from '../template/text.ts';

interface ResourceBody {
  /** The content and the file. */
  fixed(args: Arguments): Promise<Buffer>;
  /** The content, the file and the command's output. */
  whole(args: Arguments, context: CallContext): Promise<Buffer>;
}

function commandReader(entry: ResourceConfig, scope: EntryScope): ResourceBody['whole'] | undefined {
  if (entry.command === undefined) return undefined;
  const { uri, timeoutSeconds } = entry;
  const { maxBinaryBytes, maxOutputBytes } = scope.config.limits;
  const program = scope.checked(
    'command',
    compileCommand(entry.command, entry.parameters, entry.origin.directory, { isReadOnly: true }),
  );
  const binary = isBinary(entry.mimeType ?? 'text');

  return async (args, { caller, signal }) => {
    const { env, ...programs } = program.render(args);
    const stdout = new BoundedOutput(maxBinaryBytes);
    const stderr = binary ? new BoundedOutput(maxOutputBytes) : undefined;
    const command = {
      ...programs,
      env: { ...cleanEnvironment(), ...env },
      cwd: scope.defaultDirectory,
      timeoutSeconds,
    };
    const held = holdingPaths(command, { parameters: entry.parameters, readOnly: true }, args);
    const options = { signal, stdout: stdout.write, stderr: stderr?.write };
    const failure = failureOf(await scope.host.runnerFor(caller).run(held, options), entry);
    if (failure) {
      throw new UserError(
        trimNewlines(`Cannot read ${uri}. ${failure}\n${boundText((stderr ?? stdout).text(), maxOutputBytes)}`),
      );
    }
    if (stdout.isCut) {
      throw new UserError(
        `Cannot read ${uri}: its output is past the limit of ${formatBytes(maxBinaryBytes)} (limits.maxBinaryBytes).`,
      );
    }
    return binary ? stdout.bytes() : Buffer.from(trimNewlines(stdout.text()));
  };
}

export function resourceBody(entry: ResourceConfig, scope: EntryScope): ResourceBody {
  const { content = '', contentFile, parameters } = entry;
  // Without parameters the content is plain text, braces and all.
  const template = parameters.length > 0 ? scope.checked('content', compileText(content, parameters)) : undefined;
  const runCommand = commandReader(entry, scope);

  const fixed = async (args: Arguments) => {
    const text = Buffer.from(template?.render(args) ?? content);
    return contentFile
      ? Buffer.concat([text, await readBounded(contentFile, scope.config.limits.maxBinaryBytes)])
      : text;
  };
  return {
    fixed,
    whole: async (args, context) =>
      Buffer.concat([await fixed(args), ...(runCommand ? [await runCommand(args, context)] : [])]),
  };
}
