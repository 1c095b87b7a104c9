import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { compileCommand } from '../../../src/declared/template/command.ts';
import { runCommand } from '../../helpers/run-command.ts';

/** `{ x: { type: 'integer' } }` as a list of parameters. */
export const parameters = (specs) =>
  Object.entries(specs).map(([name, spec]) => ({ name, type: 'string', required: true, ...spec }));

export const compile = (command, specs = { x: {} }, directory = import.meta.dirname) =>
  compileCommand(command, parameters(specs), directory);

export const start = ({ env, ...programs }, cwd = tmpdir(), options = {}) =>
  runCommand({ ...programs, cwd, env: { PATH: process.env.PATH, LANG: 'C.UTF-8', ...env } }, options);

/** Compiles a command that must be sound, and runs it. */
export function run(command, specs = {}, args = {}, directory = undefined) {
  const { problems, render } = compile(command, specs, directory);
  expect(problems).toEqual([]);
  return start(render(args));
}

/** The commands in a text file here, each with the `## heading` above it. An indented line continues a command. */
export function commandsIn(file) {
  const entries = readFileSync(join(import.meta.dirname, file), 'utf8')
    .trim()
    .split(/\n(?! )/);
  let heading;
  return entries.flatMap((entry) => {
    if (entry.startsWith('## ')) heading = entry.slice(3);
    return entry.startsWith('#') ? [] : [{ heading, command: entry.replaceAll('\n ', '\n') }];
  });
}
