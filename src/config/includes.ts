import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDynamicPattern } from 'tinyglobby';
import { errorAt } from './diagnostics.ts';
import { type ConfigFile, readConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Diagnostic } from './types.ts';
import type { WrittenEntries } from './written.ts';
import type { Path, YamlTree } from './yaml-tree.ts';

const MAX_FILES = 1000;

/** A mapping that holds lists of entries: a `spec`, or the top level of an included file. */
export interface Section {
  readonly tree: YamlTree;
  readonly path: Path;
  readonly entries: WrittenEntries;
}

function identity(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return file; // Reading it reports the cause.
  }
}

/** The files that a glob matches, by name, or undefined if `pattern` is a plain path. */
function matchesOf(directory: string, pattern: string, sources: Sources): string[] | undefined {
  if (!isDynamicPattern(pattern) || existsSync(absolutePath(directory, pattern))) return undefined;
  const glob = pattern.startsWith('~/') ? absolutePath(directory, pattern) : pattern;
  return sources.addGlob(directory, glob);
}

/** The sections of `main` and of all that it includes: a file's own first, each file once. */
export function collectSections(main: ConfigFile, sources: Sources, diagnostics: Diagnostic[]): Section[] {
  const sections: Section[] = [];
  const seen = new Set([identity(main.tree.source.file)]);

  function include({ tree, path, entries }: Section, chain: readonly string[]): void {
    const directory = dirname(tree.source.file);
    entries.include?.forEach((pattern, index) => {
      if (pattern === undefined) return;
      const place = tree.locate([...path, 'include', index]);
      const matches = matchesOf(directory, pattern, sources);
      for (const file of matches ?? [absolutePath(directory, pattern)]) {
        const real = identity(file);
        // A glob may well match the file that holds it; only naming one makes a cycle.
        if (!matches && chain.includes(real)) {
          diagnostics.push(errorAt(place, `"${pattern}" includes itself through this line; remove it`));
        }
        if (seen.has(real)) continue;
        if (seen.size > MAX_FILES) {
          diagnostics.push(errorAt(place, `more than ${MAX_FILES} files are included; narrow the pattern`));
          return;
        }
        seen.add(real);
        sources.addFile(file);
        const included = readConfigFile(file, 'included', diagnostics, place);
        if (included) add(included, [...chain, real]);
      }
    });
  }

  function add({ tree, data }: ConfigFile, chain: readonly string[]): void {
    const own = [
      { tree, path: [], entries: data },
      { tree, path: ['spec'], entries: data.spec ?? {} },
    ];
    sections.push(...own);
    for (const section of own) include(section, chain);
  }

  add(main, [...seen]);
  return sections;
}
