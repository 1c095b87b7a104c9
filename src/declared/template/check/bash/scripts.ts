// Shell code that runs from other shell code: functions, traps, and the scripts of `eval`, `sh -c` and ssh.

import { parse, type SyntaxNode } from 'unbash';
import { syntaxErrorOf } from '../../bash.ts';
import { mark } from '../../contexts.ts';
import { GAP } from '../../words.ts';
import { carried, spreading } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, type Sink } from '../sink.ts';
import { NO_WORDS, type Variable } from '../state.ts';
import { EMPTY, type Hole, type Trace, UNKNOWN, type Word } from '../word.ts';

const MAX_DEPTH = 8;

/** What a hole is written as in a script. One with values keeps them, so that they are followed there too. */
function sourceOf(shell: Shell, hole: Hole): string {
  const isNumber = ({ placeholder: { parameter } }: Trace) =>
    /^(integer|number)$/.test(parameter.type) && parameter.required;
  if (hole.is === 'number' || (hole.is === 'value' && hole.traces.every(isNumber))) return '0';
  if (hole.traces.length === 0) return '${_MCP_UNKNOWN}';
  // This shell takes off the quoting that was added for it.
  const traces = hole.traces.map((trace) => (trace.form === 'shellQuoted' ? { ...trace, form: undefined } : trace));
  return mark(shell.pasted.push({ ...hole, traces }) - 1);
}

/** Whether all of a script can be read here. */
export const isReadable = ({ parts }: Word) => parts.every((part) => typeof part === 'string' || part.is !== undefined);

export const unreadable = (program: string): Sink => ({
  place: `a script for ${program} that is not fixed text`,
  safeForm: 'Write the script out in the command',
});

/** A function that calls itself is followed twice, which is enough to see its arguments change places. */
function inFrame(shell: Shell, name: string, body: () => Word): Word {
  if (shell.frames.filter((frame) => frame.name === name).length >= 2) return UNKNOWN;
  const hidden = new Map<string, Variable>();
  shell.frames.push({ name, hidden });
  const output = body();
  shell.frames.pop();
  for (const [variable, before] of hidden) shell.state.variables.set(variable, before);
  return output;
}

/** Walks text that is run as shell code. Values in the text itself are the caller's to report. */
export function runScript(shell: Shell, script: Word): Word {
  const source = script.parts.map((part) => (typeof part === 'string' ? part : sourceOf(shell, part)));
  const tree = parse(source.join('').replaceAll(GAP, ''));
  if (syntaxErrorOf(tree)) {
    const given = [...shell.state.get('@').lists.flat(), shell.input];
    shell.findings.mayRun(given, { place: 'a script that cannot be read as bash', safeForm: LIMIT_IT });
  }
  if (shell.scripts.has(script.text) || shell.scripts.size >= MAX_DEPTH) return UNKNOWN;
  shell.scripts.add(script.text);
  const output = shell.walk(tree);
  shell.scripts.delete(script.text);
  return output;
}

/** Walks the script of another shell, which gets `positional` from `$0` on. */
export function runInChild(shell: Shell, script: Word, positional: readonly Word[]): Word {
  const [zero = EMPTY, ...rest] = positional;
  return shell.subshell(() => {
    // An array does not pass to another shell, where the same name may be indexed by arithmetic.
    for (const [name, variable] of shell.state.variables) if (variable.flags.includes('A')) shell.set(name, NO_WORDS);
    shell.set('0', { lists: [[zero]], flags: '' });
    shell.set('@', { lists: [zero.spreads ? positional : rest], flags: '' });
    return runScript(shell, script);
  });
}

function callFunction(shell: Shell, name: string, body: SyntaxNode, args: readonly Word[]): Word {
  shell.called.add(body);
  const outer = shell.state.get('@');
  const { loops } = shell;
  shell.loops = 0;
  // A function that calls itself may go on to any of its arguments.
  const isRecursive = shell.frames.some((frame) => frame.name === name);
  shell.set('@', { lists: [(isRecursive ? args.map(spreading) : args).map(carried)], flags: '' });
  const output = inFrame(shell, name, () => shell.enclosing('function', () => shell.walk(body)));
  shell.state.variables.set('@', outer);
  shell.loops = loops;
  return carried(output);
}

/** Calls the function that a command names, if it names one. */
export function callFunctions(shell: Shell, [name = EMPTY, ...args]: readonly Word[]): Word | undefined {
  const bodies = shell.functions.get(name.text);
  return bodies && shell.anyOf([...bodies], (body) => callFunction(shell, name.text, body, args));
}

/** Walks the traps, and the functions that nothing was seen to call, with all that the variables ever held. */
export function runWhatIsLeft(shell: Shell): void {
  for (const [name, variable] of shell.everHeld) if (name !== '@') shell.state.variables.set(name, variable);
  for (const action of [...shell.traps.values()]) shell.subshell(() => runScript(shell, action));
  for (const [name, bodies] of [...shell.functions]) {
    const args = name === 'command_not_found_handle' ? [spreading(shell.anyValue)] : [];
    const uncalled = [...bodies].filter((body) => !shell.called.has(body));
    for (const body of uncalled) shell.subshell(() => callFunction(shell, name, body, args));
  }
}
