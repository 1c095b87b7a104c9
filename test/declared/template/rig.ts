import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { compileCommand } from '../../../src/declared/template/command.ts';

/** `{ x: { type: 'integer' } }` as a list of parameters. */
export const parameters = (specs) =>
  Object.entries(specs).map(([name, spec]) => ({ name, type: 'string', required: true, ...spec }));

export const compile = (command, specs = { x: {} }, directory = import.meta.dirname) =>
  compileCommand(command, parameters(specs), directory);

export function start({ argv: [program, ...args], pipedTo, env }, cwd = tmpdir()) {
  if (pipedTo) throw new Error('Only the runner can start a pipeline with no shell. Begin the script with ":;".');
  return spawnSync(program, args, {
    cwd,
    env: { PATH: process.env.PATH, LANG: 'C.UTF-8', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
}

/** Compiles a command that must be sound, and runs it. */
export function run(command, specs = {}, args = {}, directory = undefined) {
  const { problems, render } = compile(command, specs, directory);
  expect(problems).toEqual([]);
  return start(render(args));
}
