// SQL, jq filters, and options that run commands. Free text there is a warning: it may be harmless, as the check does
// not read these languages.

import { LIMIT_IT } from '../findings.ts';
import type { Word } from '../word.ts';
import { byName, getopt, has, names, valuesFor } from './getopt.ts';
import type { CodeUse, Rule, Rules } from './use.ts';

const doubt = (place: string, code: readonly Word[], safeForm = LIMIT_IT, runsInput = false): CodeUse => ({
  place,
  safeForm,
  code,
  runsInput,
  isDoubt: true,
});

const sqlOf = (program: string) => `the SQL that ${program} runs`;

const psql: Rule = (args, program) => {
  const scripts = names('c f command file');
  const options = getopt(args, [...scripts, ...names('d h p U v F P dbname host port username set variable')], true);
  const code = valuesFor(options, scripts);
  const safeForm = `Pass it as a variable: psql -v x={{}} <<< "select :'x'"`;
  const runsInput = code.length === 0 || code.some(({ text }) => text === '-');
  // `:'x'` and `:"x"` are quoted by psql; a bare `:x` is pasted in.
  const variables = valuesFor(options, names('v set variable')).flatMap(
    ({ text }) => /(\w+)=[^=]*$/.exec(text)?.[1] ?? [],
  );
  const pastes = (sql: string) => variables.some((name) => new RegExp(`(?<!:):${name}\\b|\\\\gexec`).test(sql));
  // Even when quoted, a variable can give these a file to run, or `|command` as the file to write to.
  const namesFile = (sql: string) => /\\(o|out|gx?|w|write|ir?|include\w*)\s+:['"]/.test(sql);
  const evaluator = (sql: string) => pastes(sql) || namesFile(sql);
  return { ...doubt(sqlOf(program), code, safeForm, runsInput), evaluator };
};

const mysql: Rule = (args, program) => {
  const scripts = names('e execute init-command');
  const options = getopt(args, [...scripts, ...names('u h P D S user host port database')], true);
  const code = valuesFor(options, scripts).filter(({ text }) => !text.startsWith('-p'));
  return doubt(sqlOf(program), code, LIMIT_IT, code.length === 0);
};

const sqlite: Rule = (args, program) => {
  const follows = (at: number, option: RegExp) => option.test(args[at - 1]?.text ?? '');
  const early = args.filter((_, at) => follows(at, /^--?(cmd|init|c)$/));
  const [, ...statements] = args.filter(
    ({ text }, at) => !text.startsWith('-') && !follows(at, /^--?(cmd|init|c|separator|newline|nullvalue|vfs)$/),
  );
  const safeForm = `${LIMIT_IT}, or send it as input and read it with readfile('/dev/stdin')`;
  return doubt(sqlOf(program), [...early, ...statements], safeForm, statements.length === 0);
};

const jq: Rule = (args, program) => {
  const isPair = (at: number) => /^--(arg|argjson|rawfile|slurpfile)$/.test(args[at]?.text ?? '');
  const rest = args.filter((_, at) => !isPair(at - 1) && !isPair(at - 2));
  const options = getopt(rest, names('f L from-file indent'), true);
  const operands = options.operands.filter(({ text }, at) => at > 0 || !/^e(val)?$/.test(text));
  const code = has(options, ['f', 'from-file']) ? valuesFor(options, ['f', 'from-file']) : operands.slice(0, 1);
  return doubt(`the filter of ${program}`, code, "Pass it as data: jq --arg x {{}} '.[$x]'");
};

const git: Rule = (args) => {
  const options = getopt(args, names('c C config-env git-dir work-tree'));
  const [subcommand, ...rest] = options.operands;
  const texts = rest.map(({ text }) => text);
  const runsTheRest =
    /^(filter-branch|difftool|mergetool)$/.test(subcommand?.text ?? '') ||
    (/^(submodule|bisect)$/.test(subcommand?.text ?? '') && texts.some((text) => /^(foreach|run)$/.test(text)));
  const setting = subcommand?.text === 'config' ? getopt(rest, ['f', 'file'], true).operands : [];
  const isSet = setting.length > 1 && !/^(user\.|get$)/.test(setting[0]?.text ?? '');
  const short = { rebase: 'x', clone: 'c u', grep: 'O' }[subcommand?.text ?? ''];
  const code = [
    ...valuesFor(options, ['c', 'config-env']).filter(({ text }) => !text.startsWith('user.')),
    ...(short ? valuesFor(getopt(rest, names(`${short} e`), true), names(short)) : []),
    ...(runsTheRest || isSet ? rest : []),
  ];
  return doubt('a setting or an option by which git runs commands', code);
};

/** Short options whose value is a command, or a setting that can name one. Long ones are known by their names. */
const COMMAND_OPTIONS = byName({
  tar: '-I -F',
  rsync: '-e --rsync-path',
  'scp sftp sshfs': '-o -S -F',
  'apt apt-get': '-o',
  man: '-P',
  zip: '-TT',
  split: '--filter',
  rg: '--pre',
  tcpdump: '-z',
  gdb: '-ex -x -iex',
  make: '-f -E',
  ansible: '-a -e --args --extra-vars',
  'ansible-playbook': '-e --extra-vars',
  'systemd-run': '-p --property',
});

/** Long options that by custom take a command or code. */
const COMMAND_OPTION =
  /^--?([\w-]+-)?(command|cmd|exec|execute|eval|script|rsh|program|hook|pager|editor|sql|where|callback|entrypoint|(upload|receive)-pack|checkpoint-action)$/i;

/** The values of the options of any program that take a command. */
export function commandOptions(args: readonly Word[], program: string): CodeUse {
  const known = names(COMMAND_OPTIONS.get(program) ?? '').filter(Boolean);
  const takesCommand = (option: string) =>
    known.includes(option) || (program !== 'find' && COMMAND_OPTION.test(option));
  const endsCluster = (text: string) => /^-[a-zA-Z]+$/.test(text) && known.includes(`-${text.at(-1)}`);
  const code = args.filter(({ text }, at) => {
    const before = args[at - 1]?.text ?? '';
    return (
      takesCommand(before) ||
      endsCluster(before) ||
      takesCommand(text.split('=')[0] ?? '') ||
      known.includes(text.slice(0, 2))
    );
  });
  return doubt(`an option by which ${program} runs commands`, code);
}

const pastVerb = (args: readonly Word[], verb: RegExp) => {
  const at = args.findIndex(({ text }) => verb.test(text));
  return at < 0 ? [] : args.slice(at + 1);
};

export const LANGUAGE_RULES: Rules = [
  [/^psql$/, psql],
  [/^(mysql|mariadb)$/, mysql],
  [/^(sqlite3?|duckdb)$/, sqlite],
  [/^(jq|gojq|yq)$/, jq],
  [/^git$/, git],
  [
    /^scp$/,
    (args) =>
      doubt(
        'a remote path, which older scp gives to a shell',
        args.filter(({ text }) => /^[^/]*:/.test(text)),
      ),
  ],
  [
    /^(tmux|screen)$/,
    (args, program) => {
      const rest =
        program === 'tmux'
          ? pastVerb(args, /^(new|send|run|split|respawn|pipe|if)/)
          : pastVerb(args, /^(stuff|-\w*m\w*)$/);
      const code = rest.filter((_, at) => !/^-[stnc]$/.test(rest[at - 1]?.text ?? ''));
      return doubt(`the command that ${program} runs`, code);
    },
  ],
  [
    /^(ed|ex|vim?|nvim|dc|gdb|m4|gnuplot|l?ftp|sftp|R|mongo(sh)?|redis-cli|sqlplus|cqlsh|pwsh)$/,
    (args, program) => {
      const code = args.filter(({ text }, at) => text.startsWith('+') || /^-[ce]$/.test(args[at - 1]?.text ?? ''));
      return doubt(`the commands that ${program} reads`, code, LIMIT_IT, true);
    },
  ],
];
