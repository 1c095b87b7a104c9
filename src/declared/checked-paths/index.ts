// A path that has passed `under` can be swapped for a link before the command opens it. hold.sh and by-name.sh close
// that gap in the command's own process, so they work alike here, in a sandbox and on a host.
import { basename, dirname } from 'node:path';
import { parse } from 'unbash';
import type { Arguments } from '../../catalog/parameter.ts';
import type { Config, ParameterConfig, ToolConfig } from '../../config/types.ts';
import { trailOf } from '../../linux/files/own/trail.ts';
import { accessUnder } from '../../linux/files/profile-paths.ts';
import type { Command } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { PIPELINE_FUNCTIONS } from '../../process/launcher-script.ts';
import { pipelineOver } from '../../process/request.ts';
import { ancestry, expandHome, isWithin } from '../../support/paths.ts';
import byNameFile from './by-name.sh?raw';
import holdFile from './hold.sh?raw';
import { FILE_PROGRAMS, heldScript, riskiest, type Use, useByProgram } from './uses.ts';

const HOLD = `file_programs=' ${FILE_PROGRAMS.join(' ')} '\n${byNameFile}${holdFile}`.replace(/^ *(#.*\n)?/gm, '');

/** Each needs a descriptor of its own. */
const MAX_HELD_PATHS = 64;

type Entry = Pick<ToolConfig, 'parameters'> & Partial<Pick<ToolConfig, 'readOnly' | 'hosts' | 'isFromPack'>>;

const isConfined = ({ under, type, items }: ParameterConfig) =>
  under !== undefined || ['tmpFile', 'tmpDir'].includes(items ?? type);

const checkedPaths = ({ parameters }: Entry, args: Arguments) =>
  parameters.filter(isConfined).flatMap(({ name }) => [args[name] ?? []].flat().map(String));

/**
 * In bubblewrap all profiles have one account, so a folder's mode does not show that another profile can write there.
 * This names such folders on the way to a call's paths, one on each line, for by-name.sh.
 */
export function foldersOfOtherProfiles(
  entry: ToolConfig,
  { profiles }: Config,
  args: Arguments,
): Record<string, string> {
  const paths = entry.hosts ? [] : checkedPaths(entry, args);
  if (paths.length === 0) return {};
  const ownWrite = profiles[entry.profile ?? 'default']?.write ?? ['/'];
  const ownFolders = ownWrite.map((path) => trailOf(expandHome(path)).end);
  // A profile that may write wherever this tool may gains nothing by a swap.
  const weaker = Object.values(profiles)
    .filter(({ write }) => !write.includes('/'))
    .map((profile) => accessUnder(profile))
    .filter((accessTo) => ownFolders.some((folder) => accessTo(folder) !== 'write'));
  if (weaker.length === 0) return {};
  const folders = [...new Set(paths.flatMap((path) => ancestry(dirname(path))))];
  const open = folders.filter((folder) => weaker.some((accessTo) => accessTo(folder) === 'write'));
  return open.length > 0 ? { SYSGATE_OPEN_FOLDERS: open.join('\n') } : {};
}

/** One program of a command as it is to be run, and how it uses the paths. `variables` are those that hold one. */
function heldProgram(words: readonly string[], paths: readonly string[], variables: readonly string[]) {
  const [program = ''] = words;
  const scriptAt = basename(program) === 'bash' ? words.indexOf('-c') + 1 : 0;
  const script = scriptAt > 0 ? words[scriptAt] : undefined;
  const others = words.filter((_, at) => at > 0 && at !== scriptAt);
  const mentions = others.filter((word) => [...paths, ...variables].some((text) => word.includes(text)));
  if (script !== undefined) {
    const { text, use } = heldScript(script, parse(script), variables);
    return {
      words: words.with(scriptAt, text),
      use: mentions.length > 0 ? 'changes' : use,
      needsHolding: true,
    } as const;
  }
  // A script's file finds its values in the environment.
  const mayUsePath = mentions.length > 0 || (words.length === 1 && program.includes('/'));
  const isInsideWord = mentions.some((word) => !paths.some((path) => isWithin(path, word)));
  const byProgram = useByProgram(basename(program));
  const use: Use = isInsideWord && byProgram === 'held' ? 'changes' : byProgram;
  return { words, use: mayUsePath ? use : 'held', needsHolding: mayUsePath } as const;
}

/** `command`, such that it uses the real paths that the checks of `args` have given as they were checked, or not at all. */
export function holdingPaths(command: Command, entry: Entry, args: Arguments): Command {
  const paths = checkedPaths(entry, args);
  if (paths.length === 0) return command;
  const bash = (!entry.hosts && findProgram('bash')) || 'bash';
  const holdsPath = (text = '') => paths.some((path) => text.includes(path));
  const variables = Object.keys(command.env).filter((name) => holdsPath(command.env[name]));
  const values = variables.filter((name) => name.startsWith('_MCP_VAR_'));
  const programs = [command.argv, ...(command.pipedTo ?? [])].map((words) => heldProgram(words, paths, values));

  const canHold = paths.length <= MAX_HELD_PATHS;
  const isPassedOtherwise =
    holdsPath(command.stdin) ||
    variables.some((name) => !values.includes(name) && !/^(HOME|PATH|TMPDIR|SYSGATE_OPEN_FOLDERS)$/.test(name));
  const found = riskiest([...programs.map(({ use }) => use), isPassedOtherwise || !canHold ? 'changes' : 'held']);
  // A pack's scripts open their files themselves, and then ask the kernel where that led.
  const use = entry.isFromPack ? 'held' : found;
  const folder = paths.find((path) => isWithin(path, command.cwd)) ?? '';
  const held = (words: readonly string[], how: Use) => [
    ...[bash, '--norc', '-c', HOLD, 'sysgate', how, entry.readOnly ? '1' : '', canHold ? '1' : '', folder],
    ...[String(paths.length), ...paths, ...words],
  ];
  if (programs.length === 1) return { ...command, argv: held(programs[0]?.words ?? [], use) };

  const stages = programs.map(({ words, needsHolding }, at) =>
    needsHolding || at === 0 ? held(words, 'held') : words,
  );
  const [argv = [], ...pipedTo] = stages;
  if (use === 'held') return { ...command, argv, pipedTo };
  // As one program, so that only the pipeline's last output is relayed.
  const pipeline = `${PIPELINE_FUNCTIONS}\n${pipelineOver(stages, 1)}; exit_as_pipeline "\${PIPESTATUS[@]}"`;
  return {
    ...command,
    argv: held([bash, '--norc', '-c', pipeline, 'sysgate', ...stages.flat()], use),
    pipedTo: undefined,
  };
}
