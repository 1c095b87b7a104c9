import { Command, Option } from 'commander';
import { didYouMean } from '../support/nearest.ts';
import { version } from '../support/package.ts';
import { readCommandLine, type ToolWords } from './command-line.ts';
import { UsageError } from './exit.ts';
import {
  approvalOptions,
  asService,
  clientOptions,
  denyOptions,
  doctorOptions,
  dryRun,
  type Flags,
  force,
  historyOptions,
  importOptions,
  installOptions,
  json,
  serverOptions,
  strict,
  tokenOptions,
} from './flags.ts';

interface Definition {
  readonly summary: string;
  readonly operand?: string;
  /** Only the service's units run it. */
  readonly isHidden?: boolean;
  readonly options: readonly Option[];
  readonly examples: readonly string[];
  run(flags: Flags, operand: string, toolWords: ToolWords): Promise<void>;
}

// Each command is imported when it runs, so that serving loads no client code.
const COMMANDS: Record<string, Definition> = {
  serve: {
    summary: 'serve a config (the default command)',
    options: serverOptions,
    examples: ['--config sysgate.yaml --listen-addr localhost:9000', '--transport stdio'],
    run: async (flags) => (await import('../app/serve.ts')).serve(flags),
  },
  check: {
    summary: 'report every mistake in a config',
    operand: '[file]',
    options: [...serverOptions, ...strict, ...asService, ...json],
    examples: ['sysgate.yaml', '--strict', '--json', 'sysgate.yaml --as-service'],
    run: async (flags, file) => (await import('./commands/check.ts')).check(flags, file),
  },
  doctor: {
    summary: 'report what each toolset needs from this machine, and how to get it',
    options: doctorOptions,
    examples: ['', '--config desktop.yaml'],
    run: async (flags) => (await import('./commands/doctor.ts')).doctor(flags),
  },
  hosts: {
    summary: 'list the hosts, and whether each can be reached',
    operand: '[hosts]',
    options: doctorOptions,
    examples: ['--config sysgate.yaml', 'web,db-01 --json'],
    run: async (flags, pattern) => (await import('./commands/hosts.ts')).listHosts(flags, pattern),
  },
  servers: {
    summary: 'start each of mcpServers, and show its state and its tools',
    options: doctorOptions,
    examples: ['--config sysgate.yaml', '--json'],
    run: async (flags) => (await import('./commands/servers.ts')).listServers(flags),
  },
  init: {
    summary: 'write a commented starter config',
    operand: '[file]',
    options: [new Option('--config <file>', 'the file to write (default: ./sysgate.yaml)')],
    examples: ['', 'ops.yaml'],
    run: async (flags, file) => (await import('./commands/init.ts')).init(file || flags.config),
  },
  install: {
    summary: 'set up or update the systemd service and its workers, as root',
    options: installOptions,
    examples: ['', '--dry-run --verbose'],
    run: async (flags) => (await import('./commands/install.ts')).install(flags),
  },
  uninstall: {
    summary: 'remove the systemd service, and keep its config and data',
    options: [...installOptions, ...force],
    examples: ['', '--dry-run'],
    run: async (flags) => (await import('./commands/uninstall.ts')).uninstall(flags),
  },
  worker: {
    summary: "run a profile's tools for the service",
    operand: '<profile>',
    isHidden: true,
    options: [],
    examples: ['default'],
    run: async (_, profile) => (await import('../app/profiles/worker.ts')).work(profile),
  },
  'copy-config': {
    summary: "give each of the service's workers its part of the config",
    isHidden: true,
    options: [],
    examples: [''],
    run: async () => (await import('./commands/copy-config.ts')).copyConfig(),
  },
  'try-start': {
    summary: "report what would stop the service's start, as its user",
    isHidden: true,
    options: asService,
    examples: [''],
    run: async (flags) => (await import('./commands/try-start.ts')).tryStart(flags),
  },
  token: {
    summary: 'make a bearer token, and print the config lines for it',
    operand: '[name]',
    options: tokenOptions,
    examples: ['laptop', 'ci --out ci.token'],
    run: async (flags, name) => (await import('./commands/token.ts')).makeToken(flags, name || 'client'),
  },
  'list-tools': {
    summary: 'list the tools',
    options: clientOptions,
    examples: ['--config sysgate.yaml', '--server localhost:8080 --json'],
    run: async (flags) => (await import('./commands/list-tools.ts')).listTools(flags),
  },
  'show-tool': {
    summary: 'describe a tool and its parameters',
    operand: '<name>',
    options: clientOptions,
    examples: ['SearchLogs --config sysgate.yaml'],
    run: async (flags, name) => (await import('./commands/show-tool.ts')).showTool(flags, name),
  },
  tool: {
    summary: 'call a tool: tool NAME [--parameter value]...',
    operand: '<name>',
    options: [...clientOptions, ...dryRun],
    examples: [
      'SearchLogs --text error --limit=5 --ignoreCase',
      'Sizes --paths /etc --paths /var          (an array)',
      'Backup --config sysgate.yaml --dry-run',
      "Render -- --json --header Title          (after --, every flag is the tool's)",
    ],
    run: async (flags, name, words) => (await import('./commands/tool.ts')).callTool(flags, name, words),
  },
  'list-resources': {
    summary: 'list the resources and URI templates',
    options: clientOptions,
    examples: ['--server unix:/run/sysgate/mcp.sock'],
    run: async (flags) => (await import('./commands/list-resources.ts')).listResources(flags),
  },
  'show-resource': {
    summary: 'describe a resource',
    operand: '<uri>',
    options: clientOptions,
    examples: ['sysgate://system/uptime'],
    run: async (flags, uri) => (await import('./commands/show-resource.ts')).showResource(flags, uri),
  },
  resource: {
    summary: 'print the content of a resource',
    operand: '<uri>',
    options: clientOptions,
    examples: ['sysgate://system/uptime --config sysgate.yaml'],
    run: async (flags, uri) => (await import('./commands/resource.ts')).readResource(flags, uri),
  },
  approvals: {
    summary: 'list the calls that wait for approval',
    options: approvalOptions,
    examples: ['--config sysgate.yaml'],
    run: async (flags) => (await import('./commands/approvals.ts')).listApprovals(flags),
  },
  approve: {
    summary: 'let a waiting call run, once',
    operand: '<id>',
    options: approvalOptions,
    examples: ['3f9c2a71b0de --config sysgate.yaml'],
    run: async (flags, id) => (await import('./commands/approvals.ts')).answerApproval(flags, id, 'approved'),
  },
  deny: {
    summary: 'refuse a waiting call',
    operand: '<id>',
    options: denyOptions,
    examples: ['3f9c2a71b0de --config sysgate.yaml', '3f9c2a71b0de --reason "Not during the sale" --server :8080'],
    run: async (flags, id) => (await import('./commands/approvals.ts')).answerApproval(flags, id, 'denied'),
  },
  history: {
    summary: 'list past calls, newest first, or show one in full',
    operand: '[id]',
    options: historyOptions,
    examples: ['--since yesterday --until today', '--outcome error --server :8080', '3f9c2a71b0de --json'],
    run: async (flags, id) => (await import('./commands/history.ts')).showHistory(flags, id),
  },
  undo: {
    summary: 'take back a change',
    operand: '<id>',
    options: [...clientOptions, ...dryRun],
    examples: ['3f9c2a71b0de --config sysgate.yaml', '3f9c2a71b0de --server :8080'],
    run: async (flags, id) => (await import('./commands/undo.ts')).undo(flags, id),
  },
  import: {
    summary: 'copy a state folder and audit files into the database of store.postgres',
    operand: '[audit-file]',
    options: importOptions,
    examples: ['--config sysgate.yaml', '/var/log/sysgate/audit.jsonl --state-dir /var/lib/sysgate'],
    run: async (flags, file) => (await import('./commands/import.ts')).importFiles(flags, file),
  },
};

const OVERVIEW = `
Examples:
  sysgate init && sysgate                  write a config and serve it
  sysgate check                            find the mistakes in it
  sysgate list-tools                       ask the server on this machine
  sysgate tool NAME --config sysgate.yaml  call a tool with no server

Flags take one dash or two. "sysgate COMMAND --help" shows a command's flags.
Exit codes: 0 success, 1 tool or config failed, 2 wrong usage, 3 not found, 4 server unreachable.`;

const HELP = new Option('-h, --help', 'show this help');
const VERSION = new Option('-V, --version', 'print the version');

function parserFor(name: string, { summary, operand, options }: Definition): Command {
  const parser = new Command(name).description(summary).addHelpOption(HELP).exitOverride();
  for (const option of options) parser.addOption(option);
  if (operand) parser.argument(operand);
  return parser.showHelpAfterError(`Run "sysgate ${name} --help" for the flags.`);
}

function overview(): string {
  const program = new Command('sysgate').addHelpOption(HELP).helpCommand(false);
  program.description('Turns one YAML file into MCP tools, resources and prompts. With no command, it serves.');
  for (const option of [...serverOptions, VERSION]) program.addOption(option);
  for (const [name, definition] of Object.entries(COMMANDS))
    program.addCommand(parserFor(name, definition), { hidden: definition.isHidden });
  return `${program.helpInformation()}${OVERVIEW}\n`;
}

function definitionOf(name: string): Definition {
  const definition = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (definition) return definition;
  const hint = /\.ya?ml$/.test(name)
    ? ` To serve it: sysgate --config ${name}`
    : didYouMean(name, Object.keys(COMMANDS));
  throw new UsageError(`There is no command ${JSON.stringify(name)}.${hint}\nRun "sysgate --help" for the commands.`);
}

export async function run(words: readonly string[]): Promise<void> {
  const options = [...clientOptions, ...dryRun, HELP, VERSION, ...serverOptions, ...tokenOptions];
  const line = readCommandLine(words, options, [...strict, ...asService, ...force, ...historyOptions, ...denyOptions]);
  const { command, argv } = line.command === 'help' ? { command: line.operands[0], argv: ['--help'] } : line;
  if (argv.includes('--version')) return void process.stdout.write(`${version}\n`);
  if (command === undefined && argv.includes('--help')) return void process.stdout.write(overview());

  const name = command ?? 'serve';
  const definition = definitionOf(name);
  const examples = definition.examples.map((example) => `  sysgate ${name} ${example}`.trimEnd());
  const parser = parserFor(name, definition).addHelpText('after', `\nExamples:\n${examples.join('\n')}`);
  parser.name(`sysgate ${name}`).parse(argv, { from: 'user' });
  await definition.run(parser.opts<Flags>(), parser.args[0] ?? '', line.toolWords);
}
