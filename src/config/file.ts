import { statSync } from 'node:fs';
import { isMap } from 'yaml';
import { UserError } from '../support/errors.ts';
import { conform } from './conform.ts';
import { errorAt } from './diagnostics.ts';
import { type FileKind, schemaOf } from './schema.ts';
import { SourceText } from './source-text.ts';
import type { Diagnostic, Place } from './types.ts';
import { included, main } from './validator.ts';
import { explainViolations, isRecord, pathOf } from './violations.ts';
import type { WrittenFile } from './written.ts';
import { YamlTree } from './yaml-tree.ts';

const ENTRY_LISTS = ['tools', 'contextItems', 'resources', 'prompts', 'include'];

export interface ConfigFile {
  readonly tree: YamlTree;
  /** The parts of the file that meet the schema. */
  readonly data: WrittenFile;
}

/**
 * Takes out the setting, or the whole list item or server, that holds the fault at `path`. A token stays whatever else
 * its entry has, so that a slip there does not read as its removal.
 */
function discard(data: unknown, path: readonly string[]): void {
  const isInToken = path[1] === 'auth' && path[2] === 'tokens' && path[4] !== 'name';
  let parent = data;
  for (const [index, step] of path.entries()) {
    if (!isRecord(parent)) return;
    const isServer = path[1] === 'mcpServers' && index === 2;
    if ((Array.isArray(parent) && !isInToken) || isServer || index === path.length - 1) {
      delete parent[step];
      return;
    }
    parent = parent[step];
  }
}

function apparentKind(tree: YamlTree): FileKind {
  const keys = isMap(tree.root) ? [...tree.fields(tree.root).keys()] : [];
  return !keys.includes('spec') && keys.some((key) => ENTRY_LISTS.includes(key)) ? 'included' : 'main';
}

/** Reads one file and checks it against the schema. `namedAt` is the `include` that asks for it. */
export function readConfigFile(
  file: string,
  expected: FileKind | 'either',
  diagnostics: Diagnostic[],
  namedAt?: Place,
): ConfigFile | undefined {
  let tree: YamlTree;
  try {
    tree = new YamlTree(new SourceText(file));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    diagnostics.push(errorAt(namedAt, error.message));
    return undefined;
  }
  for (const error of tree.errors) diagnostics.push(error);
  if (tree.errors.length > 0) return undefined;
  if (tree.root === null) {
    if (expected !== 'included')
      diagnostics.push(errorAt(tree.locate([]), 'the file is empty; "sysgate init" writes a starter'));
    return undefined;
  }

  return checked(tree, expected === 'either' ? apparentKind(tree) : expected, diagnostics);
}

/** As much of a main file as can be made out, even if it is not valid YAML. Never serve it. */
export function readDespiteErrors(file: string): ConfigFile | undefined {
  // Reading a pipe again would wait for ever.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  try {
    const tree = new YamlTree(new SourceText(file), true);
    return tree.isLegible ? checked(tree, 'main', []) : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function checked(tree: YamlTree, kind: FileKind, diagnostics: Diagnostic[]): ConfigFile | undefined {
  const data = conform(tree, tree.root, schemaOf(kind));
  const validate = { main, included }[kind];
  const errors = validate(data) ? [] : (validate.errors ?? []);
  for (const error of explainViolations(tree, kind, data, errors)) diagnostics.push(error);
  for (const error of errors) {
    discard(data, pathOf(error).concat(error.params.additionalProperty ?? []));
  }
  return isMap(tree.root) ? { tree, data: data as WrittenFile } : undefined;
}
