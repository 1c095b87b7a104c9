// A tool's `env` and `workingDir`, with a call's values in them.

import { isAbsolute, join } from 'node:path';
import type { Arguments } from '../catalog/parameter.ts';
import type { ParameterConfig, ToolConfig } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import { parameterTags } from '../support/parameter-tags.ts';
import { isWithin } from '../support/paths.ts';
import type { EntryScope } from './scope.ts';
import { compileText } from './template/text.ts';

const LITERAL_BRACES = '{{"{{"}}';

/** The text as a template in which each tag that names no parameter is plain text. */
function asTemplate(text: string, parameters: readonly ParameterConfig[]): string {
  const tags = parameterTags(text, parameters);
  if (tags.length > 0 && compileText(text, parameters).problems.length === 0) return text;
  const opensBlock = tags.some(({ tag }) => tag.includes('#'));
  return text.replace(/(?<!\\)\{\{(\s*(?:else|\/if|\/unless|\/each)\s*\}\})?/g, (found, blockPart = '', at) => {
    const isOurs = tags.some((tag) => tag.at === at) || (opensBlock && blockPart);
    return isOurs ? found : LITERAL_BRACES + blockPart;
  });
}

function compiled(text: string, { parameters }: ToolConfig, path: readonly string[], scope: EntryScope) {
  const template = compileText(asTemplate(text, parameters), parameters);
  for (const { severity, message } of template.problems) scope.report(severity, path, message);
  return template;
}

/** All of `env` for the code check, and those variables that hold a value for a call. */
export function declaredVariables(entry: ToolConfig, scope: EntryScope) {
  const written = Object.entries(entry.env);
  const withValues = written
    .filter(([, text]) => parameterTags(text, entry.parameters).length > 0)
    .map(([name, text]) => [name, compiled(text, entry, ['env', name], scope)] as const);
  return {
    templates: Object.fromEntries(written.map(([name, text]) => [name, asTemplate(text, entry.parameters)])),
    render: (args: Arguments) => Object.fromEntries(withValues.map(([name, { render }]) => [name, render(args)])),
  };
}

/** A relative path is checked before the folder is known, and so would not be the one that the command gets. */
function checkRelativePaths({ parameters, subfolder = '' }: ToolConfig, scope: EntryScope): void {
  const inFolder = parameterTags(subfolder, parameters).map(({ name }) => name);
  for (const [index, { name, type, items = type, under }] of parameters.entries()) {
    if ((items !== 'file' && items !== 'directory') || under || inFolder.includes(name)) continue;
    const message = `"${name}" cannot be looked for in a workingDir that has a placeholder; give it "under"`;
    scope.report('error', ['parameters', index], message);
  }
}

const depthOf = (path: string) => path.split('/').filter((name) => name !== '' && name !== '.').length;

/** Gives the folder of a call. A value stays below the fixed part, unless it is the whole and its type is a path. */
export function declaredFolder(entry: ToolConfig, scope: EntryScope): ((args: Arguments) => string) | undefined {
  const { workingDir, subfolder, parameters } = entry;
  if (!workingDir || !subfolder) return undefined;
  checkRelativePaths(entry, scope);
  const template = compiled(subfolder, entry, ['workingDir'], scope);
  const [first] = parameterTags(subfolder, parameters);
  const type = first?.at === 0 ? parameters.find(({ name }) => name === first.name)?.type : undefined;
  const startsWithPath = type === 'path' || type === 'directory' || type === 'tmpDir';
  // With a block, the author has said what an absent value means.
  const leastDepth = subfolder.includes('{{#') ? 0 : depthOf(subfolder.replace(/\{\{.*?\}\}/g, 'name'));

  return (args) => {
    const path = template.render(args);
    if (path.split('/').includes('..'))
      throw new UserError('The working folder cannot hold "..". Name the folder itself.');
    const namesNoFolder = entry.hasFixedFolder && !entry.readOnly && depthOf(path) < leastDepth;
    if (namesNoFolder) {
      throw new UserError(
        `The working folder must be below ${workingDir}. Name one. Only a tool with "readOnly: true" may leave it out.`,
      );
    }
    if (!isAbsolute(path)) return join(workingDir, path);
    if (startsWithPath && (!entry.hasFixedFolder || isWithin(workingDir, path))) return path;
    throw new UserError(`The working folder must be below ${workingDir}. Give a name, with no "/" before it.`);
  };
}
