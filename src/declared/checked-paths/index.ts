// A path that has passed `under` can be swapped for a link before the command opens it. hold.sh closes that gap in the
// command's own process, so it works alike here, in a sandbox and on a host.
import { parse, type Redirect } from 'unbash';
import type { Arguments } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import type { Command } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { applyEdits, descendants, type Edit } from '../template/bash.ts';
import holdFile from './hold.sh?raw';

const HOLD = holdFile.replace(/^ *(#.*\n)?/gm, '');

const FILE_OPERATORS = ['<', '>', '>>', '>|', '<>', '&>', '&>>'];
/** A quoted variable, and perhaps a plain path below it. */
const VARIABLE_TARGET = /^"\$\{?(\w+)\}?(?:"|"\/[^$`*?[]*|\/[^$`]*")$/;
const COPIED_VALUE = /\b(\w+)="?\$\{?_MCP_VAR_/g;

const isConfined = ({ under, type, items }: ParameterConfig) =>
  under !== undefined || ['tmpFile', 'tmpDir'].includes(items ?? type);

/** The real paths that the checks of a call's arguments have given. */
export const checkedPaths = (parameters: readonly ParameterConfig[], args: Arguments): string[] =>
  parameters.filter(isConfined).flatMap(({ name }) => [args[name] ?? []].flat().map(String));

/** The script, with each redirection to a value going through hold.sh. */
function withHeldRedirections(script: string): string {
  // Holding a new file creates it, which noclobber would then refuse.
  if (!/[<>]/.test(script) || /noclobber|\bset -\w*C/.test(script)) return script;
  const copies = [...script.matchAll(COPIED_VALUE)].map(([, name]) => name);
  const editsOf = ({ pos, operator, target }: Redirect): Edit[] => {
    const [word, variable = ''] = VARIABLE_TARGET.exec(target?.text ?? '') ?? [];
    const isValue = variable.startsWith('_MCP_VAR_') || copies.includes(variable);
    if (!target || !isValue || !FILE_OPERATORS.includes(operator)) return [];
    return [
      { pos, end: pos, text: ` 41< "$(sysgate_to_open '${operator}' ${word})" ` },
      { pos: target.pos, end: target.end, text: `"$(sysgate_opened ${word})"` },
    ];
  };
  // Offsets below escaped backticks are not the script's.
  const nodes = descendants(parse(script), (node) => node.type !== 'Script' || node.source === undefined);
  return applyEdits(
    script,
    nodes.flatMap((node) => (node.type === 'Redirect' ? editsOf(node) : [])),
  );
}

/** `command`, such that it uses `paths` as they were checked or not at all. */
export function holdingPaths(command: Command, paths: readonly string[], isRemote = false): Command {
  if (paths.length === 0) return command;
  const bash = (!isRemote && findProgram('bash')) || 'bash';
  const held = (words: readonly string[]) => {
    const scriptAt = /(^|\/)bash$/.test(words[0] ?? '') ? words.indexOf('-c') + 1 : 0;
    const rewritten = words.map((word, at) => (at > 0 && at === scriptAt ? withHeldRedirections(word) : word));
    return [bash, '--norc', '-c', HOLD, 'sysgate', String(paths.length), ...paths, ...rewritten];
  };
  const mayUsePath = (words: readonly string[]) =>
    /(^|\/)bash$/.test(words[0] ?? '') || words.some((word) => paths.some((path) => word.includes(path)));
  const pipedTo = command.pipedTo?.map((words) => (mayUsePath(words) ? held(words) : words));
  return { ...command, argv: held(command.argv), pipedTo };
}
