// Programs that hand text to a shell.

import { LIMIT_IT, STARTS } from '../sink.ts';
import { mayBeOption } from '../trust.ts';
import { concat, EMPTY, fillIn, type Word } from '../word.ts';
import { bare, getopt, has, names, valuesFor } from './getopt.ts';
import type { CodeUse, Rule, Rules } from './use.ts';
import { unwrap } from './wrappers.ts';

export const SHELLS = /^((ba|da|z|k|mk|a|c|tc|rba|ya)?sh|fish)$/;

const AS_ARGUMENT = `Pass it as an argument: sh -c 'echo "$1"' sh {{}}`;
const AS_INPUT = `Send it as input: ssh host 'read -r x; echo "$x"' <<< {{}}`;

const shell: Rule = (args, program) => {
  const options = getopt(args, names('o O rcfile init-file command'));
  const sink = { place: `the code that ${program} runs`, safeForm: AS_ARGUMENT };
  const startup = { ...sink, code: valuesFor(options, names('rcfile init-file command')) };
  const [first, ...rest] = options.operands;
  // -n only checks the syntax.
  if (has(options, ['n']) && !has(options, ['i']) && !mayBeOption(first)) return [];
  if (mayBeOption(first)) return { ...sink, code: options.operands };
  if (has(options, ['c'])) return [startup, { ...sink, code: first ? [first] : [], positional: rest }];
  if (first && first.text !== '-' && !has(options, ['s'])) {
    return [startup, { ...sink, code: [], files: [first], positional: options.operands }];
  }
  const positional = [EMPTY, ...(first?.text === '-' ? rest : options.operands)];
  return [startup, { ...sink, code: [], runsInput: true, positional }];
};

const ssh: Rule = (args, program) => {
  const valued = names('B b c D E e F I i J L l m O o P p Q R S W w');
  const before = getopt(args, valued);
  const after = getopt(before.operands.slice(1), valued);
  const sink = { place: `the command that ${program} runs`, safeForm: AS_INPUT };
  return [
    { ...sink, start: STARTS.setting, code: [...valuesFor(before, ['o', 'F']), ...valuesFor(after, ['o', 'F'])] },
    { ...sink, code: after.operands, runsInput: after.operands.length === 0, positional: [] },
  ];
};

/** Kin of ssh, whose options are not known. */
const remoteShell: Rule = (args, program) => {
  const valued = names('e f g h H l M o O p t u w x X errdir extra-arg host hosts outdir par timeout user');
  const namesHostsByOption = /^(pssh|parallel-ssh|pdsh|clush|dsh)$/.test(program);
  const sshLike = names('b c D E F i J l L M o p R');
  const { operands } = getopt(args, namesHostsByOption ? valued : sshLike);
  const code = namesHostsByOption ? operands : getopt(operands.slice(1), sshLike).operands;
  const place = `the command that ${program} runs`;
  return { place, safeForm: AS_INPUT, code, runsInput: code.length === 0, positional: [], isDoubt: true };
};

const su: Rule = (args, program) => {
  const scripts = names('c command session-command');
  const options = getopt(args, [...scripts, ...names('s shell g G u w group user')], true);
  if (has(options, ['u', 'user'])) return [];
  const sink = {
    place: `the script that ${program} runs`,
    safeForm: 'Run the program directly: runuser -u USER -- program {{}}',
  };
  const extra = options.operands.filter(({ text }) => text !== '-').slice(1);
  const code = valuesFor(options, scripts).map(bare);
  return [
    {
      ...sink,
      start: STARTS.program,
      code: [...valuesFor(options, ['s', 'shell']), ...(code.length > 0 ? [] : extra)],
    },
    { ...sink, code, runsInput: code.length === 0, positional: extra },
  ];
};

/** Wrappers that start a shell when they get no command, and sudo, which does with -i or -s. */
const loginShell: Rule = (args, program) => {
  const { own = args, command = [] } = unwrap(program, args) ?? {};
  const usesShell = program === 'sudo' && own.some(({ text }) => /^(-[a-zA-Z]*[is]|--login|--shell)$/.test(text));
  const place = `text that ${program} evaluates`;
  return {
    place,
    safeForm: usesShell ? 'Drop -i and -s' : LIMIT_IT,
    code: usesShell ? command : [],
    start: command.length === 0 ? STARTS.line : undefined,
    runsInput: command.length === 0 && (usesShell || program !== 'sudo'),
  };
};

const script = (program: string, code: readonly Word[], runsInput = false): CodeUse => ({
  place: `text that ${program} evaluates`,
  safeForm: LIMIT_IT,
  code,
  runsInput,
  positional: [],
});

const scheduler: Rule = (args, program) => {
  const options = getopt(args, names('u f q t'), true);
  if (has(options, names('l r d c'))) return [];
  const files = program === 'crontab' ? options.operands.filter(({ text }) => text !== '-') : valuesFor(options, ['f']);
  return [
    { ...script(program, [], files.length === 0), start: STARTS.job },
    { ...script(program, []), start: STARTS.job, files, positional: undefined, isDoubt: true },
  ];
};

/** parallel quotes what follows `:::`, but not for quotes that the command puts around `{}`. */
const parallel: Rule = (args, program) => {
  const valued = 'a C d I j L n N P S jobs colsep delimiter delay halt joblog results retries sshlogin timeout tmpdir';
  const { operands } = getopt(args, names(`${valued} arg-file max-args block block-size workdir`));
  const end = operands.findIndex(({ text }) => text.startsWith(':::'));
  const command = end < 0 ? operands : operands.slice(0, end);
  const line = concat(command, ' ');
  const items = end < 0 ? [] : operands.slice(end).filter(({ text }) => !text.startsWith(':::'));
  const lineFor = (item: Word) => (line.text.includes('{}') ? fillIn(line, '{}', item) : concat([line, item], ' '));
  const inDoubt = { ...script(program, []), positional: undefined, isDoubt: true };
  return [
    script(program, command),
    { ...inDoubt, code: items.map(lineFor), areCommandLines: true },
    { ...inDoubt, runsInput: end < 0, start: command.length === 0 ? STARTS.line : undefined },
  ];
};

const optionValues = (args: readonly Word[], wanted: string, others: string, permute: boolean) =>
  valuesFor(getopt(args, names(`${wanted} ${others}`), permute), names(wanted)).map(bare);

export const SHELL_RULES: Rules = [
  [SHELLS, shell],
  [/^ssh$/, ssh],
  [/.ssh$|^(rsh|pdsh|clush|dsh|mosh|dbclient)$/, remoteShell],
  [/^(su|runuser)$/, su],
  [/^(sudo|doas|chroot|nsenter|unshare|pkexec|run0)$/, loginShell],
  [/^(at|batch|crontab)$/, scheduler],
  [/^watch$/, (args, program) => script(program, getopt(args, names('n q interval equexit')).operands)],
  [/^script$/, (args, program) => script(program, optionValues(args, 'c command', 'o', true))],
  [
    /^flock$/,
    (args, program) => {
      const [first, second] = unwrap(program, args)?.command ?? [];
      const early = optionValues(args, 'c command', 'w E', false);
      return script(program, second && /^(-c|--command)$/.test(first?.text ?? '') ? [second] : early);
    },
  ],
  [/^env$/, (args, program) => script(program, optionValues(args, 'S split-string', 'u C', false))],
  [/^parallel$/, parallel],
  [
    /^sg$/,
    (args, program) => {
      const code = args.filter(({ text }) => !/^-c?$/.test(text)).slice(1);
      return { ...script(program, code, code.length === 0), isDoubt: true };
    },
  ],
];
