import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { compileCommand } from '../../../src/declared/template/command.ts';
import { compileText } from '../../../src/declared/template/text.ts';
import { UserError } from '../../../src/support/errors.ts';
import { tempFolder } from '../../helpers/files.ts';
import { runCommand } from '../../helpers/run-command.ts';
import { parameters } from './rig.ts';

const skipping = (valued) =>
  `while :; do case $1 in --) shift; break;; ${valued}) shift 2;; -*) shift;; *) break;; esac; done`;

/** Programs that would reach another machine or user. These run their arguments here, as the real ones do there. */
const STAND_INS = {
  ssh: `${skipping('-[pilo]')}; shift; [ $# = 0 ] && exec bash; exec bash -c "$*"`,
  sshpass: `${skipping('-[pf]')}; exec "$@"`,
  sudo: `${skipping('-u')}; exec env "$@"`,
  su: 'while [ $# -gt 0 ]; do [ "$1" = -c ] && exec bash -c "$2" "${@:4}"; shift; done; exec bash',
  docker: `shift; while :; do case $1 in -e) export "$2"; shift 2;; -[uwv]) shift 2;; -*) shift;; *) break;; esac; done; shift; exec "$@"`,
  kubectl: 'while [ "$1" != -- ]; do shift || exit; done; shift; exec "$@"',
  psql: `for a; do case $a in '|'*) sh -c "\${a#|}";; -o'|'* | --output='|'*) sh -c "\${a#*|}";; esac; done`,
  // As rsync before 3.2.4, and scp with its older protocol.
  rsync: 'for a; do case $a in -s) exit;; *:*) sh -c ": ${a#*:}";; esac; done',
  scp: 'exec rsync "$@"',
  // Two wrappers that the check has never heard of: one runs its arguments, and one gives a line to a shell.
  enclave: `${skipping('--as')}; exec "$@"`,
  relay: 'exec bash -c "${@: -1}"',
  // A program with an option that writes a file, as `git log --output` does.
  report: 'for a; do case $a in --) break;; --output=*) : > "${a#*=}";; esac; done',
};

/** Values that create the file `M` wherever they are run, evaluated or taken for an option. */
export const MARKERS = [
  ';touch M',
  'touch M',
  '$(touch M)',
  'a[$(touch${IFS}M)]',
  '--output=M',
  'a --output=M',
  'a/--output=M',
  "';touch M;'",
];

/** The stand-ins are written once, into the run's own folder, since hundreds of tests use them. */
const bin = mkdtempSync(join(dirname(inject('program')), 'stand-ins-'));
for (const [name, body] of Object.entries(STAND_INS)) {
  writeFileSync(join(bin, name), `#!/bin/bash\n${body}\n`, { mode: 0o755 });
}

/** A folder to run commands in, with real bash and the stand-ins. */
export function workshop() {
  const folder = tempFolder({ f: 'a\n-b\n' });
  const marker = join(folder, 'M');

  function compile(command, x = {}, stdin = undefined) {
    const known = parameters({ x });
    // A script that goes on after a failure is the worse case. This also has a pipeline run in bash.
    const { problems, render } = compileCommand(`set +e; ${command}`, known, folder, { stdin });
    async function call(value) {
      let invocation;
      try {
        invocation = render({ x: value });
      } catch (error) {
        if (error instanceof UserError) return { refusal: error.message, ran: false };
        throw error;
      }
      const { stdout, status } = await runCommand({
        argv: invocation.argv,
        // This waits for what the command leaves running, which may still make the file.
        pipedTo: [['cat']],
        cwd: folder,
        env: { PATH: `${bin}:${process.env.PATH}`, HOME: folder, TMPDIR: folder, ...invocation.env },
        stdin: compileText(stdin ?? '', known).render({ x: value }),
      });
      const ran = existsSync(marker);
      rmSync(marker, { force: true });
      return { stdout, status, ran };
    }
    return { problems, call };
  }

  /** Whether one of the values creates the file once the checks are turned off. It shows that a test can fail. */
  async function isReal(command, values, stdin = undefined) {
    const { call } = compile(command, { allowCode: true, allowLeadingDash: true }, stdin);
    for (const value of [values].flat()) if ((await call(value)).ran) return true;
    return false;
  }

  return {
    folder,
    compile,
    isReal,
    /** What stands between the value and the file. */
    async defence(command, value, x = {}, stdin = undefined) {
      const { problems, call } = compile(command, x, stdin);
      if (problems.some(({ severity }) => severity === 'error')) return 'error';
      const { refusal, ran } = await call(value);
      if (refusal) return 'refused';
      return ran ? 'none' : 'harmless';
    },
  };
}
