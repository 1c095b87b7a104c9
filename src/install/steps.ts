import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { shellWord } from '../support/quoting.ts';
import type { Machine } from './machine.ts';

/** One change to the machine. `--dry-run` prints these, and an install also carries them out. */
export interface Step {
  readonly description: string;
  /** The text of a file that it writes. */
  readonly text?: string;
  carryOut(machine: Machine): unknown;
}

export const commandStep = (...argv: string[]): Step => ({
  description: `run ${argv.map(shellWord).join(' ')}`,
  carryOut: (machine) => machine.run(...argv),
});

export const removeStep = (path: string): Step => ({
  description: `remove ${path}`,
  carryOut: () => rmSync(path, { force: true, recursive: true }),
});

export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.new`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text);
  chmodSync(draft, 0o644);
  renameSync(draft, path);
}

/** The step that gives `path` this text, unless it has it. */
export function writeSteps(path: string, text: string): Step[] {
  const old = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  if (old === text) return [];
  const description = `${old === undefined ? 'write' : 'update'} ${path}`;
  return [{ description, text, carryOut: () => replaceFile(path, text) }];
}
