// In a quick run, most commands of the command line run in the test's own process, with its stdout, stderr, environment
// and folder lent to them.
import { IS_QUICK } from './quick.ts';

const COMMANDS =
  /^(-h|-version|help|init|token|hosts|doctor|check|history|approvals|approve|deny|tool|resource|(list|show)-\w+)$/;

let isLent = false;

/** What a command gets: this process's variables, less those that would steer it, and then `env`. */
export function environmentWith(env) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|SYSGATE_|NODE_ENV$)/.test(name));
  return { ...Object.fromEntries(inherited), ...env };
}

/** Gives nothing if the command needs a process of its own. */
export function runCliHere(args, { cwd = process.cwd(), env = {}, needsProcess = false } = {}) {
  const fitsHere = !needsProcess && !env.NODE_OPTIONS && args.some((word) => COMMANDS.test(word));
  if (!IS_QUICK || isLent || !fitsHere) return undefined;
  isLent = true;
  return lend(args, cwd, env).finally(() => {
    isLent = false;
  });
}

function capture(stream) {
  const chunks = [];
  const { write } = stream;
  stream.write = (chunk) => chunks.push(Buffer.from(chunk)) > 0;
  return () => {
    stream.write = write;
    return Buffer.concat(chunks);
  };
}

function setEnvironment(variables) {
  for (const name of Object.keys(process.env)) if (variables[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) if (value !== undefined) process.env[name] = value;
}

async function lend(args, cwd, env) {
  const { run } = await import('../../src/cli/program.ts');
  const { report } = await import('../../src/cli/report.ts');
  const before = { cwd: process.cwd(), env: { ...process.env } };
  setEnvironment(environmentWith(env));
  process.chdir(cwd);
  const [takeStdout, takeStderr] = [process.stdout, process.stderr].map(capture);

  const code = await run(args).then(() => process.exitCode ?? 0, report);

  const [bytes, stderr] = [takeStdout(), takeStderr().toString()];
  process.exitCode = undefined;
  process.chdir(before.cwd);
  setEnvironment(before.env);
  return { code, bytes, stdout: bytes.toString(), stderr };
}
