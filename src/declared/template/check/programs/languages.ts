// SQL, jq filters, and the commands of git and other programs. The check does not read these languages, so it guards
// free text there.

import { LIMIT_IT, STARTS } from '../sink.ts';
import { concat, type Word } from '../word.ts';
import { byName, getopt, has, names, valuesFor } from './getopt.ts';
import type { CodeUse, Rule, Rules } from './use.ts';

const doubt = (place: string, code: readonly Word[], safeForm = LIMIT_IT, runsInput = false): CodeUse => ({
  place,
  safeForm,
  code,
  runsInput,
  isDoubt: true,
});

const sqlOf = (program: string, code: readonly Word[], safeForm: string, runsInput: boolean): CodeUse => ({
  ...doubt(`the SQL that ${program} runs`, code, safeForm, runsInput),
  language: 'sql',
  start: STARTS.statement,
});

const psql: Rule = (args, program) => {
  const scripts = names('c f command file');
  const options = getopt(args, [...scripts, ...names('d h p U v F P dbname host port username set variable')], true);
  const code = valuesFor(options, ['c', 'command']);
  const files = valuesFor(options, ['f', 'file']);
  const safeForm = `Pass it as a variable: psql -v x={{}} <<< "select :'x'"`;
  const runsInput = code.length + files.length === 0 || files.some(({ text }) => text === '-');
  // `:'x'` and `:"x"` are quoted by psql; a bare `:x` is pasted in.
  const variables = valuesFor(options, names('v set variable')).flatMap(
    ({ text }) => /(\w+)=[^=]*$/.exec(text)?.[1] ?? [],
  );
  const pastes = (sql: string) => variables.some((name) => new RegExp(`(?<!:):${name}\\b|\\\\gexec`).test(sql));
  // Even when quoted, a variable can give these a file to run, or `|command` as the file to write to.
  const namesFile = (sql: string) => /\\(o|out|gx?|w|write|ir?|include\w*)\s+:['"]/.test(sql);
  const evaluator = (sql: string) => pastes(sql) || namesFile(sql);
  return { ...sqlOf(program, code, safeForm, runsInput), files, evaluator };
};

const mysql: Rule = (args, program) => {
  const scripts = names('e execute init-command');
  const options = getopt(args, [...scripts, ...names('u h P D S user host port database')], true);
  const code = valuesFor(options, scripts).filter(({ text }) => !text.startsWith('-p'));
  return sqlOf(program, code, LIMIT_IT, code.length === 0);
};

const sqlite: Rule = (args, program) => {
  const follows = (at: number, option: RegExp) => option.test(args[at - 1]?.text ?? '');
  const early = args.filter((_, at) => follows(at, /^--?(cmd|init|c)$/));
  const [, ...statements] = args.filter(
    ({ text }, at) => !text.startsWith('-') && !follows(at, /^--?(cmd|init|c|separator|newline|nullvalue|vfs)$/),
  );
  const safeForm = `${LIMIT_IT}, or send it as input and read it with readfile('/dev/stdin')`;
  return sqlOf(program, [...early, ...statements], safeForm, statements.length === 0);
};

const jq: Rule = (args, program) => {
  const isPair = (at: number) => /^--(arg|argjson|rawfile|slurpfile)$/.test(args[at]?.text ?? '');
  const rest = args.filter((_, at) => !isPair(at - 1) && !isPair(at - 2));
  const options = getopt(rest, names('f L from-file indent'), true);
  const operands = options.operands.filter(({ text }, at) => at > 0 || !/^e(val)?$/.test(text));
  const files = valuesFor(options, ['f', 'from-file']);
  // yq takes a lone operand for a file, if there is one of that name.
  const start = program === 'yq' && operands.length === 1 ? undefined : STARTS.statement;
  const code = has(options, ['f', 'from-file']) ? [] : operands.slice(0, 1);
  const use = doubt(`the filter of ${program}`, code, "Pass it as data: jq --arg x {{}} '.[$x]'");
  return { ...use, files, language: 'json', start };
};

/** The options of git's subcommands whose value is a command line, in both spellings. */
const GIT_COMMAND_OPTIONS = byName({
  rebase: 'x exec',
  clone: 'u upload-pack',
  grep: 'O open-files-in-pager',
  difftool: 'x extcmd',
  'filter-branch': 'setup env-filter tree-filter index-filter parent-filter msg-filter commit-filter tag-name-filter',
});

const git: Rule = (args) => {
  const options = getopt(args, names('c C config-env git-dir work-tree'));
  const [subcommand, ...rest] = options.operands;
  const verb = subcommand?.text ?? '';
  const valuesOf = (wanted = '-') => valuesFor(getopt(rest, names(`${wanted} e`), true), names(wanted));
  const [key, ...values] = verb === 'config' ? getopt(rest, names('f file type'), true).operands : [];
  const setting = key?.text === 'set' ? values : key && key.text !== 'get' ? [key, ...values] : [];
  const settings = [
    ...valuesFor(options, ['c', 'config-env']),
    ...(verb === 'clone' ? valuesOf('c config') : []),
    ...(setting.length > 1 ? [concat(setting, '=')] : []),
  ].filter(({ text }) => !text.startsWith('user.'));
  const runsTheRest = /^(submodule|bisect)$/.test(verb) ? getopt(pastVerb(rest, /^(foreach|run)$/), []).operands : [];
  const lines = [...valuesOf(GIT_COMMAND_OPTIONS.get(verb)), concat(runsTheRest, ' ')];
  const place = 'a setting or an option by which git runs commands';
  return [
    { ...doubt(place, settings), start: STARTS.setting },
    { ...doubt(place, lines), areCommandLines: true },
    doubt(place, /^(filter-branch|difftool|mergetool)$/.test(verb) ? rest : []),
  ];
};

const redis: Rule = (args, program) => {
  const [command, ...rest] = getopt(args, names('a d h i n p r s u user pass pattern cacert cert key eval')).operands;
  const script = /^eval/i.test(command?.text ?? '') ? rest.slice(0, 1) : [];
  const use = doubt(`the commands that ${program} reads`, command ? [command, ...script] : [], LIMIT_IT, !command);
  return { ...use, start: STARTS.line };
};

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
    // It joins its arguments, and reads them as a script.
    /^nft$/,
    (args) => {
      const { operands } = getopt(args, names('f I D file includepath define'));
      const script = doubt('the commands that nft reads', [concat(operands, ' ')], LIMIT_IT, operands.length === 0);
      return { ...script, start: STARTS.line };
    },
  ],
  [
    /^(swaymsg|i3-msg)$/,
    (args, program) => {
      const command = concat(getopt(args, names('s t socket type')).operands, ' ');
      return { ...doubt(`the command that ${program} sends`, [command]), start: /(^|[;,]|\bexec)\s*$/ };
    },
  ],
  [/^(redis|valkey|keydb)-cli$/, redis],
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
      const words = getopt(rest, names('c e F l n p s S t x y')).operands;
      const namesSession = program === 'screen' && args.some(({ text }) => /^-\w*m\w*S$/.test(text));
      const line = concat(words.slice(namesSession ? 1 : 0), ' ');
      return { ...doubt(`the command that ${program} runs`, [line]), areCommandLines: true };
    },
  ],
  [
    /^(ed|ex|vim?|nvim|dc|gdb|m4|gnuplot|l?ftp|sftp|R|mongo(sh)?|sqlplus|cqlsh|pwsh)$/,
    (args, program) => {
      const code = args.filter(({ text }, at) => text.startsWith('+') || /^-[ce]$/.test(args[at - 1]?.text ?? ''));
      return { ...doubt(`the commands that ${program} reads`, code, LIMIT_IT, true), start: STARTS.line };
    },
  ],
];
