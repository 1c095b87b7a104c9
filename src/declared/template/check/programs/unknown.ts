// A program that is not known may be a wrapper, so its arguments are searched for commands. What is found that way
// is guarded, as it may be no command at all.

import { exportVariable } from '../bash/variables.ts';
import { carried, doubted } from '../changes.ts';
import type { Certainty } from '../findings.ts';
import type { Shell } from '../shell.ts';
import { EMPTY, isFixed, slice, tracesIn, type Word } from '../word.ts';
import { checkUse, takesCode } from './code.ts';
import { programOf } from './getopt.ts';
import { CONTAINER_TOOLS, likelyCommand } from './launchers.ts';
import { lookalikes, operandsOfRunner } from './lookalikes.ts';
import { splitAtEnd } from './options.ts';
import { isPlain } from './plain.ts';
import { SHELLS } from './shells.ts';
import { isWrapper } from './wrappers.ts';

/** Takes each `NAME=value` among a wrapper's arguments to be for the environment of the command that it runs. */
export function passEnvironment(shell: Shell, args: readonly Word[]): void {
  for (const arg of args) {
    const [start, name] = /^(?:--[\w-]*env=|-[eE])?([A-Za-z_]\w*%{0,2})=/.exec(arg.text) ?? [];
    if (start && name) exportVariable(shell, name, carried(slice(arg, start.length)));
  }
}

/** `sh -c`, `python3 -c` and their like are a command wherever they stand. */
function isSurelyCommand([name, ...args]: readonly Word[]): boolean {
  if (SHELLS.test(programOf(name))) return args.some(({ text }) => /^-[a-z]*c$/.test(text));
  return /^(python[\d.]*|perl|ruby|node)$/.test(programOf(name)) && /^-[a-z]*[ce]$/.test(args[0]?.text ?? '');
}

const startsCommand = (program: string) =>
  takesCode(program) ||
  (isWrapper(program) && program !== 'exec') ||
  CONTAINER_TOOLS.test(program) ||
  /^(eval|find|tar|rsync|make)$/.test(program);

/** Most names of programs are also those of services or subcommands, as in `fail2ban-client set ssh`. */
const isLikelyCommand = (program: string, { text }: Word) =>
  /^(sudo|doas|nohup|xargs)$/.test(text) || (text === 'ssh' && HAS_SSH_VERB.test(program));

const HAS_SSH_VERB = /^(gcloud|vagrant|podman|docker-machine|minikube|tsh|tailscale|colima|lando|ddev|waypipe)$/;

function guess(shell: Shell, before: readonly Word[], words: readonly Word[], certainty: Certainty): Word {
  return shell.subshell(() => {
    shell.findings.assuming(certainty, () => passEnvironment(shell, before));
    return doubted(shell.findings.assuming(isSurelyCommand(words) ? 'sure' : certainty, () => shell.invoke(words)));
  });
}

const NAMED_AS_LAUNCHER = /-(run|attach|exec)$/;

/** The word after a `--` may name a command, which then has options of its own. */
function guessAfterEnd(shell: Shell, program: string, args: readonly Word[]): void {
  const { operands } = splitAtEnd(program, args);
  const [first, ...rest] = operands;
  if (!first) return;
  if (isFixed(first) || NAMED_AS_LAUNCHER.test(program))
    guess(shell, args, operands, !isFixed(first) || startsCommand(programOf(first)) ? 'likely' : 'possible');
  else if (tracesIn(first).every(({ placeholder }) => placeholder.parameter.enum)) {
    shell.findings.exposes(splitAtEnd('', rest).exposed);
  }
}

/** Walks whatever may be a command among a program's arguments, and returns what each would print. */
export function guessCommands(shell: Shell, program: string, args: readonly Word[], data: readonly Word[]): Word[] {
  const likely = isPlain(program) ? undefined : likelyCommand(program, args);
  // For these, `node` or `mysql` is the name of a package, a unit or a container.
  const takesNames = isPlain(program) || CONTAINER_TOOLS.test(program);
  const isName = ({ text }: Word) => isPlain(program) || (takesNames && !/^(ssh|rsh)$/.test(text));
  if (!isPlain(program)) {
    guessAfterEnd(shell, program, args);
    const input = likely?.command.length ? EMPTY : shell.input;
    const own = takesNames ? [] : (likely?.own ?? data);
    const use = lookalikes(program, own, input, takesCode(program));
    const isUnderstood = takesCode(program) || Boolean(likely?.command.length);
    checkUse(shell, program, args, {
      ...use,
      code: [...use.code, ...(isUnderstood ? [] : operandsOfRunner(program, own))],
    });
  }
  const outputs = (likely?.own ?? args).flatMap((arg, at) => {
    if (!startsCommand(programOf(arg)) || (isName(arg) && !isSurelyCommand(args.slice(at)))) return [];
    return [guess(shell, args.slice(0, at), args.slice(at), isLikelyCommand(program, arg) ? 'likely' : 'possible')];
  });
  return likely ? [...outputs, guess(shell, likely.own, likely.command, 'likely')] : outputs;
}
