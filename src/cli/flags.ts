import { Option } from 'commander';
import type { HistoryQuery } from '../audit/history-query.ts';
import type { ConfigFlags } from '../config/types.ts';

export interface Flags extends ConfigFlags, Omit<HistoryQuery, 'changes'> {
  readonly changes?: boolean;
  readonly server?: string;
  readonly command?: readonly string[];
  readonly token?: string;
  readonly tokenFile?: string;
  readonly header?: readonly string[];
  readonly out?: string;
  readonly reason?: string;
  readonly json?: boolean;
  readonly dryRun?: boolean;
  readonly strict?: boolean;
  readonly asService?: boolean;
  readonly force?: boolean;
  /** No flag sets it: the person for whom this process has become the service's user. */
  readonly actingFor?: string;
}

const repeatable = (option: Option) => option.argParser((value, earlier: string[] = []) => [...earlier, value]);

const verbose = [new Option('--verbose', 'log in detail, on stderr'), new Option('--no-verbose').hideHelp()];
const tmpdir = new Option('--tmpdir <folder>', 'the scratch space');
const stateDir = new Option('--state-dir <folder>', 'where tasks are kept');

const enable = new Option('--enable <toolsets>', 'turn on built-in toolsets, such as systemd,dialogs').argParser(
  (value, earlier?: string) => (earlier ? `${earlier},${value}` : value),
);

export const json = [new Option('--json', 'print JSON'), new Option('--no-json').hideHelp()];

export const strict = [new Option('--strict', 'fail on warnings too'), new Option('--no-strict').hideHelp()];

export const asService = [new Option('--as-service', 'judge it as "sysgate install" would serve it, on any machine')];

export const force = [new Option('--force', 'go on even if that kills running commands')];

export const dryRun = [
  new Option('--dry-run', 'show what would run, and run nothing (needs --config, or root for the service)'),
  new Option('--no-dry-run').hideHelp(),
];

export const serverOptions = [
  new Option('--config <file>', 'the YAML file (default: ./sysgate.yaml, ./simple-mcp.yaml, then the packaged one)'),
  new Option('--listen-addr <address>', 'host:port, :port or unix:/path (default: localhost:8080)'),
  new Option('--transport <type>', 'auto, http, sse or stdio (default: auto)'),
  new Option('--auth <none>', 'serve HTTP to anyone, with no authentication'),
  enable,
  tmpdir,
  new Option('--max-async-tasks <count>', 'how many background tasks to keep (default: 20)'),
  stateDir,
  new Option('--promote-after-seconds <seconds>', 'make a task of a call that takes longer (default: 50)'),
  new Option('--defer-loading', 'list only the two tools that search and call the rest'),
  new Option('--no-defer-loading').hideHelp(),
  ...verbose,
];

const credentials = [
  new Option('--token <token>', 'a bearer token (default: $SYSGATE_TOKEN)'),
  new Option('--token-file <file>', 'read the bearer token from a file').conflicts('token'),
  repeatable(new Option('--header <header>', 'an HTTP header, as "Name: value"; may be repeated')),
];

export const clientOptions = [
  new Option('--config <file>', 'use this YAML file directly, with no server'),
  new Option(
    '--server <address>',
    'host:port, a URL or unix:/path (default: the installed service, or localhost:8080)',
  ),
  new Option('--transport <type>', 'how to reach the server (default: auto)').choices(['auto', 'http', 'sse', 'stdio']),
  repeatable(new Option('--command <word>', 'start a stdio server: repeat for the program and each argument')),
  ...credentials,
  enable,
  tmpdir,
  stateDir,
  ...verbose,
  ...json,
];

export const tokenOptions = [
  new Option('--out <file>', 'write the token to a new file that only you, and in /etc/sysgate the service, can read'),
  ...json,
];

export const doctorOptions = [new Option('--config <file>', 'the YAML file to examine'), enable, ...json];

const whichServer = [
  new Option('--config <file>', "the server's YAML file, on this machine"),
  new Option('--server <address>', 'ask a running server: host:port, a URL or unix:/path'),
  ...credentials,
];

export const installOptions = [
  new Option('--dry-run', 'show each step, and change nothing'),
  new Option('--verbose', 'also show the text of each file'),
];

export const importOptions = [new Option('--config <file>', 'the YAML file that names the database'), stateDir];

export const approvalOptions = [...whichServer, stateDir, ...json];

export const denyOptions = [...approvalOptions, new Option('--reason <text>', 'tell the model why')];

export const historyOptions = [
  ...whichServer,
  stateDir,
  new Option('--since <time>', 'today, yesterday, a span such as 2h, or a date'),
  new Option('--until <time>', 'only calls before this time'),
  new Option('--caller <name>', 'such as token:ci, or ci however they signed in'),
  new Option('--tool <name>', "a tool's name, or a resource's URI"),
  new Option('--host <name>', 'only calls that went to this host'),
  new Option('--outcome <outcome>', 'such as ok, error, refused or cancelled'),
  new Option('--changes', 'only calls that may have changed something'),
  new Option('--limit <count>', 'how many calls to list (default: 50)'),
  new Option('--after <cursor>', 'go on where an earlier list ended'),
  ...json,
];
