import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import type { Config } from '../../config/types.ts';
import { expandHome } from '../../support/paths.ts';

const INTERPRETER = /^(\.|source|(.*\/)?((ba|da|z|k)?sh|python[\d.]*|node|perl|ruby|php))$/;

export interface NamedFiles {
  /** Every word that may be a path. Most are data, so only the executable ones count as scripts. */
  readonly mentioned: Set<string>;
  /** The first operand of an interpreter, which runs whatever its mode. */
  readonly interpreted: Set<string>;
}

function wordsOf(command: string | readonly string[]): readonly string[] {
  if (typeof command !== 'string') return command;
  const words = command.match(/"[^"\n]*"|'[^'\n]*'|[^\s"'`;|&()<>]+|[\n;|&]/g) ?? [];
  return words.map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
}

/** The files that the config's commands name in so many words. A path that a command computes is not seen. */
export function filesNamedByCommands({ tools, resources, tmpDir = tmpdir() }: Config): NamedFiles {
  const named = { mentioned: new Set<string>(), interpreted: new Set<string>() };
  for (const entry of [...tools, ...resources]) {
    const { command = [], origin } = entry;
    const folders = [origin.directory, ('workingDir' in entry && entry.workingDir) || tmpDir];
    if (typeof command === 'string') named.mentioned.add(resolve(origin.directory, command.trim()));
    let previous = '';
    for (const word of wordsOf(command).filter((text) => !text.startsWith('-'))) {
      const paths = folders.map((folder) => resolve(folder, expandHome(word.replace(/^\$(HOME|\{HOME\})\//, '~/'))));
      if (INTERPRETER.test(previous)) for (const path of paths) named.interpreted.add(path);
      else if (word.includes('/')) for (const path of paths) named.mentioned.add(path);
      previous = word;
    }
  }
  return named;
}
