// Options whose value is a command, or a setting that can name one. Each is listed in all of its spellings.

import { LIMIT_IT, STARTS } from '../sink.ts';
import type { Word } from '../word.ts';
import { byName, getopt, names } from './getopt.ts';
import type { CodeUse } from './use.ts';

/** The value is a command line. Long options that CUSTOMARY_COMMAND matches need no entry. */
const COMMANDS = byName({
  tar: '-I -F --checkpoint-action',
  rsync: '-e --rsync-path',
  'scp sftp': '-S',
  man: '-P -H --html --pager',
  zip: '-TT',
  split: '--filter',
  rg: '--pre',
  tcpdump: '-z',
  ansible: '-a --args',
  'nc ncat netcat': '-c -e --sh-exec',
  agetty: '-l',
  'genie haveged protontricks vagrant xonsh nu elvish': '-c',
  'nix-shell': '--run',
  'freeze nodemon ptyxis': '-x',
  logrotate: '-m --mail',
  sbatch: '--wrap',
  xe: '-s',
  'nxc netexec smbmap': '-x -X',
  kmscon: '-l --login',
  strigger: '-p',
  udiskie: '--password-prompt',
  certbot: '--pre-hook --post-hook --deploy-hook --renew-hook --manual-auth-hook --manual-cleanup-hook',
  openvpn: '--up --down --route-up --tls-verify',
  'start-stop-daemon': '-a -x --startas',
  hyperfine: '-c -p -s -S --cleanup --conclude --prepare --reference --setup --shell',
});

/** The value is `key=value`, and some keys name a command. */
const SETTINGS = byName({
  'scp sftp sshfs autossh ssh-copy-id': '-o -F',
  'apt apt-get aptitude': '-o --option',
  'systemd-run run0': '-p --property',
  aws: '--parameters',
});

/** The value is a statement in the program's own language. */
const STATEMENTS = byName({
  gdb: '-ex -iex --ex',
  make: '-E',
  'asterisk fs_cli': '-x -rx',
  'emacs emacsclient raku scala elixir julia erl bpftrace stap': '-e',
  'ntpq ntpdc openocd smbclient rpcclient tftp usql vtysh': '-c',
  'clickhouse-client snowsql sqlcmd': '-q -Q --query',
  matlab: '-r -batch',
});

/** The value is read as a template or as code, but a plain one is only a name. */
const TEXTS = byName({
  gdb: '-x',
  'ansible ansible-playbook': '-e --extra-vars',
});

/** Programs whose operands are command lines, with their options that take a value. */
const TAKES_LINES = byName({
  'mispipe pee': '',
  hyperfine:
    'c m M n p r s S u w cleanup command-name conclude export-csv export-json export-markdown max-runs min-runs prepare reference runs setup shell style time-unit warmup',
});

const CUSTOMARY_COMMAND = /^--?([\w-]+-)?(commands?|cmd|exec|rsh|program|editor|entrypoint|(upload|receive)-pack)$/i;
const CUSTOMARY_STATEMENT = /^--?([\w-]+-)?(execute|eval|sql|where)$/i;
const CUSTOMARY_TEXT = /^--?([\w-]+-)?(script|hook|callback|pager|run)$/i;
/** Switches, as in `systemctl --no-pager`. */
const TAKES_NO_VALUE = /^--?(no|dry|allow|show|skip|list|print|without)-/;
/** For these, `--command` picks processes or a view by name. */
const NAMES_A_PROCESS = /^(fatrace|progress|k9s|ps|pidstat|lsof)$/;

/** The arguments that hold the value of one of the `listed` options, or of a `customary` one. */
function valuesOf(args: readonly Word[], listed = '', customary?: RegExp): Word[] {
  const known = listed ? names(listed) : [];
  const isWanted = (option: string) =>
    known.includes(option) || (customary?.test(option) && !TAKES_NO_VALUE.test(option));
  const endsCluster = (text: string) => /^-[a-zA-Z]+$/.test(text) && known.includes(`-${text.at(-1)}`);
  return args.filter(({ text }, at) => {
    const before = args[at - 1]?.text ?? '';
    const isAttached = (text.includes('=') && isWanted(text.split('=')[0] ?? '')) || known.includes(text.slice(0, 2));
    return isWanted(before) || endsCluster(before) || isAttached;
  });
}

/** What the options of any program give it to run. */
export function commandOptions(args: readonly Word[], program: string): CodeUse[] {
  // find's -exec is followed as a command.
  if (program === 'find' || NAMES_A_PROCESS.test(program)) return [];
  const use = { place: `an option by which ${program} runs commands`, safeForm: LIMIT_IT, isDoubt: true };
  const valued = TAKES_LINES.get(program);
  const operands = valued === undefined ? [] : getopt(args, names(valued), true).operands;
  const statements = valuesOf(args, STATEMENTS.get(program), CUSTOMARY_STATEMENT);
  const isSql = args.some(({ text }) => /^--(sql|where)/.test(text));
  return [
    { ...use, code: valuesOf(args, COMMANDS.get(program), CUSTOMARY_COMMAND), areCommandLines: true },
    { ...use, place: `a command that ${program} runs`, code: operands, areCommandLines: true },
    { ...use, code: valuesOf(args, SETTINGS.get(program)), start: STARTS.setting },
    { ...use, code: statements, start: STARTS.statement, language: isSql ? 'sql' : 'code' } as const,
    { ...use, code: valuesOf(args, TEXTS.get(program), CUSTOMARY_TEXT) },
  ].filter(({ code }) => code.length > 0);
}
