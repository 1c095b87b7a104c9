import { spawn } from 'node:child_process';
import { inject, onTestFinished } from 'vitest';
import { environmentWith, runCliHere } from './cli-here.ts';

/** Starts a program, and stops it when the test ends. `finished` resolves to its exit code and output. */
function startProgram(command, args, { cwd = undefined, env = {} } = {}) {
  const child = spawn(command, args, { cwd, env: environmentWith(env) });
  onTestFinished(() => void child.kill());
  child.stdin.end();
  const [out, err] = [[], []];
  child.stdout.on('data', (chunk) => out.push(chunk));
  child.stderr.on('data', (chunk) => err.push(chunk));
  const finished = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      const bytes = Buffer.concat(out);
      resolve({ code, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() });
    });
  });
  return { child, finished };
}

export const runProgram = (command, args, options) => startProgram(command, args, options).finished;

export const startCli = (args, options) => startProgram(process.execPath, [inject('program'), ...args], options);

/** Runs `sysgate` to its end: `{ code, stdout, stderr, bytes }`. */
export const runCli = (args, options) => runCliHere(args, options) ?? startCli(args, options).finished;
