// Walks a script in the order that bash runs it, taking both sides of each branch.

import type { Command, CompoundList, If, Pipeline, SyntaxNode } from 'unbash';
import { anyOutput, blur, either } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { concat, EMPTY, type Word } from '../word.ts';
import { assign, DECLARATIONS, declarationArguments, declare } from './assignments.ts';
import { chain, type Outcomes, undecided, walkCase, walkTest } from './conditions.ts';
import { argumentsOf, walkArithmetic } from './expansion.ts';
import { withRedirects } from './redirects.ts';
import { callFunctions } from './scripts.ts';
import { addFlags, read, write } from './variables.ts';

/** A loop is walked until no value gets any further. This bounds it. */
const MAX_TURNS = 12;

function walkCommand(shell: Shell, { name, args, prefix }: Command): Word {
  const assignments = prefix.filter((node) => node.type === 'Assignment');
  if (!name) {
    for (const node of assignments) assign(shell, node);
    // `$(< file)` gives the file's text.
    return prefix.every((node) => node.type === 'Redirect' && node.operator === '<') ? shell.input : EMPTY;
  }
  if (DECLARATIONS.test(name.text)) return declare(shell, name.text, declarationArguments(shell, args));
  const commands = argumentsOf(shell, [name, ...args]);
  const hidden = assignments.map((node) => [node.name, shell.state.get(node.name)] as const);
  for (const node of assignments) assign(shell, node, () => addFlags(shell, node.name, 'x'));
  const output = shell.anyOf(commands, (words) => {
    const printed = callFunctions(shell, words) ?? shell.invoke(words);
    shell.set('_', { lists: [words.slice(-1)], flags: '' });
    return printed;
  });
  for (const [variable, before] of hidden) {
    if (before === shell.initial(variable)) shell.state.variables.delete(variable);
    else shell.state.variables.set(variable, before);
  }
  return output;
}

function walkPipeline(shell: Shell, { commands }: Pipeline): Word {
  return commands.reduce((input, command, at) => {
    const run = () => shell.reading(input, () => shell.walk(command));
    const isInThisShell = at === commands.length - 1 && (at === 0 || shell.options.has('lastpipe'));
    return isInThisShell ? run() : shell.subshell(run);
  }, shell.input);
}

/** Walks a command whose status decides what runs next, and adds what it prints to `outputs`. */
function test(shell: Shell, node: SyntaxNode, outputs: Word[]): Outcomes {
  const inner = (child: SyntaxNode) => test(shell, child, outputs);
  if (node.type === 'TestCommand') return walkTest(shell, node.expression);
  if (node.type === 'AndOr') return chain(shell, node.commands, (at) => node.operators[at - 1], inner);
  if (node.type === 'Statement' && !node.background) return inner(node.command);
  const [first, second] = node.type === 'CompoundList' || node.type === 'Pipeline' ? node.commands : [];
  if (first && !second) {
    const { yes, no } = inner(first);
    const negations = node.type === 'Pipeline' ? node.prefixes.filter(({ type }) => type === 'Negation').length : 0;
    return negations % 2 === 1 ? { yes: no, no: yes } : { yes, no };
  }
  outputs.push(shell.walk(node));
  return undecided(shell);
}

function walkIf(shell: Shell, node: If): Word {
  const outputs: Word[] = [];
  const ends = [node, ...node.elif].map((branch) => {
    const { yes, no } = test(shell, branch.clause, outputs);
    shell.state = yes;
    outputs.push(shell.walk(branch.then));
    const end = shell.state;
    shell.state = no;
    return end;
  });
  outputs.push(shell.walk(node.else));
  shell.state = ends.reduce((state, end) => state.join(end), shell.state);
  return anyOutput(outputs);
}

function walkLoop(shell: Shell, body: CompoundList, startTurn: () => unknown): Word {
  let output = EMPTY;
  shell.loops++;
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const before = shell.state.copy();
    output = shell.enclosing('loop', () => {
      startTurn();
      return shell.walk(body);
    });
    shell.state = shell.state.join(before);
    if (turn > 0 && shell.state.summary === before.summary) break;
  }
  shell.loops--;
  return output.text === '' ? output : blur([output], 'lines');
}

export function walk(shell: Shell, node: SyntaxNode): Word {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return concat(node.commands.map((command) => shell.walk(command)));
    case 'Statement':
      return node.background ? shell.subshell(() => shell.walk(node.command)) : shell.walk(node.command);
    case 'Command': {
      const isBareExec = node.name?.text === 'exec' && node.args.length === 0;
      return withRedirects(shell, node.redirects, () => walkCommand(shell, node), isBareExec);
    }
    case 'Redirected':
      return withRedirects(shell, node.redirects, () => shell.walk(node.command));
    case 'Pipeline':
      return walkPipeline(shell, node);
    case 'AndOr':
    case 'TestCommand': {
      const outputs: Word[] = [];
      const { yes, no } = test(shell, node, outputs);
      shell.state = yes.join(no);
      return anyOutput(outputs);
    }
    case 'If':
      return walkIf(shell, node);
    case 'Case':
      return walkCase(shell, node);
    case 'While': {
      const outputs: Word[] = [];
      const turns = walkLoop(shell, node.body, () => {
        outputs.push(shell.walk(node.clause));
        shell.left.loop.push(shell.state.copy());
      });
      return anyOutput([turns, ...outputs]);
    }
    case 'For':
    case 'Select': {
      const words = (node.wordlist ? argumentsOf(shell, node.wordlist) : read(shell, '@')).flat();
      const items = either(words.map(({ parts, text }) => [{ parts, text }]));
      if (node.type === 'Select') write(shell, 'REPLY', [[blur([shell.input], 'lines')]]);
      return walkLoop(shell, node.body, () => write(shell, node.name.value, items.length > 0 ? items : [[EMPTY]]));
    }
    case 'ArithmeticFor':
      walkArithmetic(shell, node.initialize);
      return walkLoop(shell, node.body, () => [node.test, node.update].map((part) => walkArithmetic(shell, part)));
    case 'ArithmeticCommand':
      walkArithmetic(shell, node.expression);
      return EMPTY;
    case 'Subshell':
      return shell.subshell(() => shell.walk(node.body));
    case 'BraceGroup':
      return shell.walk(node.body);
    case 'Coproc':
      // Any later command may write to it, and read from it.
      shell.files.write(
        '&\0',
        shell.subshell(() => shell.reading(shell.anyValue, () => shell.walk(node.body))),
      );
      return EMPTY;
    case 'Function':
      shell.functions.set(node.name.value, (shell.functions.get(node.name.value) ?? new Set()).add(node.body));
      return EMPTY;
    default:
      return EMPTY;
  }
}
