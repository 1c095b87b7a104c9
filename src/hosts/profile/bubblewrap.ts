// Outside an install, bubblewrap takes from a command what its profile does not name.
import type { ProfileConfig } from '../../config/types.ts';
import { installCommand } from '../../linux/packages.ts';
import { behind, type Command } from '../../process/command.ts';
import { findProgram, STANDARD_PATH } from '../../process/environment.ts';
import { SHARED_FILES } from '../../process/launcher-script.ts';
import { LocalRunner } from '../../process/local-runner.ts';
import { LEFT_IN_SANDBOX } from '../../process/outcome.ts';
import { pipelineOver } from '../../process/request.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { oneScript } from '../../process/shell-files.ts';
import { splitEnvironment } from '../../process/shell-variables.ts';
import { UserError } from '../../support/errors.ts';
import { singleQuote } from '../../support/quoting.ts';
import firstProcessFile from './first-process.sh?raw';
import { mountWords, type View } from './mounts.ts';

/** These would have bubblewrap itself load code, before there is a sandbox, so they are set only inside. */
const FOR_THE_LOADER = /^(LD_\w+|GCONV_PATH|GLIBC_TUNABLES)$/;

const FIRST_PROCESS = oneScript(firstProcessFile, SHARED_FILES);

const NOT_INSTALLED = () => `bubblewrap is not installed. Run: ${installCommand('bubblewrap')}`;

export const programNamed = (name: string) => findProgram(name, `${STANDARD_PATH}:${process.env.PATH ?? ''}`);

type Rights = Pick<ProfileConfig, 'network' | 'memoryMax' | 'maxProcesses'>;

function firstProcess({ memoryMax, maxProcesses }: Rights, programs: readonly (readonly string[])[]): string[] {
  const limits = [
    ...(memoryMax === undefined ? [] : [`-d ${Math.ceil(memoryMax / 1024)}`]),
    // This shell is one of them.
    ...(maxProcesses === undefined ? [] : [`-u ${maxProcesses + 1}`]),
  ];
  const ending = programs.length > 1 ? '; exit_as_pipeline "${PIPESTATUS[@]}"' : '';
  const script = [
    `set_limits() { ${limits.length > 0 ? `ulimit ${limits.join(' ')}` : ':'}; }`,
    `run_pipeline() { ${pipelineOver(programs, 1)}${ending}; }`,
    `note_leftovers() { echo ${singleQuote(`Note from sysgate: ${LEFT_IN_SANDBOX}`)}; }`,
    FIRST_PROCESS,
  ];
  return [programNamed('bash') ?? 'bash', '--norc', '-c', script.join('\n'), 'sysgate', ...programs.flat()];
}

/** `command` in a sandbox. Throws if there is no bubblewrap. */
export function inBubblewrap(command: Command, rights: Rights, view: View): Command {
  const bwrap = programNamed('bwrap');
  if (!bwrap) throw new UserError(`Nothing was run, since ${NOT_INSTALLED()}`);
  const { variables, programs } = splitEnvironment(command);
  const passed = Object.entries(command.env).filter(([name, value]) => variables.includes(`${name}=${value}`));
  const argv = [
    ...[bwrap, '--unshare-all', '--as-pid-1', '--cap-drop', 'ALL'],
    ...(rights.network ? ['--share-net'] : []),
    ...mountWords(view),
    ...passed.flatMap(([name, value]) => (FOR_THE_LOADER.test(name) ? ['--setenv', name, value] : [])),
    ...['--chdir', command.cwd, '--', ...firstProcess(rights, programs)],
  ];
  const env = Object.fromEntries(passed.filter(([name]) => !FOR_THE_LOADER.test(name)));
  return { ...command, argv, pipedTo: undefined, env, cwd: '/' };
}

/** `command` with every right but that to write files. It gets a temporary folder of its own. */
export function withReadOnlyFiles(command: Command): Command {
  const mounts = ['--ro-bind', '/', '/', '--dev-bind', '/dev', '/dev', '--tmpfs', '/dev/shm'];
  return behind([programNamed('bwrap') ?? 'bwrap', ...mounts, '--setenv', 'TMPDIR', '/dev/shm', '--'], command);
}

function fixFor(complaint: string): string {
  if (/Unknown option/.test(complaint)) return 'Install bubblewrap 0.5 or later';
  if (/RTM_NEWADDR|uid map/.test(complaint)) {
    return 'AppArmor may deny it user namespaces, as on Ubuntu 24.04: give /usr/bin/bwrap an AppArmor profile with "userns,"';
  }
  return 'It needs user namespaces, which a container, a hardened unit or a sysctl may deny. Allow them';
}

/** Runs a command that starts bubblewrap, and gives why it failed and the fix. Nothing if it worked. */
export async function trialFault(trial: Command): Promise<string | undefined> {
  // A runner of its own, since one that is left open would keep `check` from exiting.
  const runner = new LocalRunner({ maxConcurrentCommands: 1, maxQueuedCommands: 0 });
  const result = await runAndCollect(runner, trial, new AbortController().signal).finally(() => runner.close());
  if (succeeded(result)) return undefined;
  const complaint = result.stderr.trim();
  return `bubblewrap fails here (${complaint}). ${fixFor(complaint)}, or use "sysgate install".`;
}

let hasWorked = false;

/** Why bubblewrap cannot confine a command here, and the fix. Nothing if it can. */
export async function bubblewrapFault(): Promise<string | undefined> {
  if (!programNamed('bwrap')) return NOT_INSTALLED();
  if (hasWorked) return undefined;
  const trial = { argv: ['true'], env: { PATH: `${STANDARD_PATH}:${process.env.PATH}` }, cwd: '/', timeoutSeconds: 30 };
  const view = { write: [], hide: ['/sys'], show: [], freeze: [], secrets: [] };
  const fault = await trialFault(inBubblewrap(trial, { network: false }, view));
  hasWorked = fault === undefined;
  return fault;
}
