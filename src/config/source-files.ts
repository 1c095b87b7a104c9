// A tool's `source`: files whose text goes before its command, and its other steps. Each result is one script, so it is checked, approved
// and sent to a host or a worker as any other.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { codeOf } from '../support/errors.ts';
import { packagedPath } from '../support/package.ts';
import { singleQuote } from '../support/quoting.ts';
import { COMMAND_HEADING, sourceHeading } from '../support/source-lines.ts';
import { errorAt } from './diagnostics.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Diagnostic, ToolConfig } from './types.ts';

const IN_A_PACK = 'pack:';
const SCRIPT_KEYS = ['command', 'preview', 'verify', 'undo'] as const;

let packsFolder: string | undefined;

function pathOf(written: string, directory: string): string {
  if (!written.startsWith(IN_A_PACK)) return absolutePath(directory, written);
  packsFolder ??= packagedPath('config/packs');
  return `${packsFolder}/${written.slice(IN_A_PACK.length)}`;
}

/** top-sizes.awk gives TOP_SIZES_AWK. */
const variableFor = (path: string) => basename(path).toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

/** A file has no placeholders, so its braces are spelt as a template's plain text. */
const asTemplate = (text: string) => text.replace(/\\*\{\{+/g, (braces) => `{{${JSON.stringify(braces)}}}`);

function shellTextOf(path: string): string {
  const text = readFileSync(path, 'utf8')
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');
  return asTemplate(path.endsWith('.awk') ? `${variableFor(path)}=${singleQuote(text)}` : text.trimEnd());
}

export function withSourceFiles(tool: ToolConfig, sources: Sources, diagnostics: Diagnostic[]): ToolConfig {
  const { source = [], command, origin } = tool;
  if (source.length === 0) return tool;
  if (typeof command !== 'string') {
    const message = `tool "${tool.name}" has "source", which needs a shell; write its command as a string, not a list`;
    diagnostics.push(errorAt(origin.locate(['command']), message));
    return tool;
  }
  const texts = source.map((written, index) => {
    const path = pathOf(written, origin.directory);
    sources.addFile(path);
    try {
      return `${sourceHeading(basename(path))}\n${shellTextOf(path)}`;
    } catch (error) {
      const message = `cannot read ${path} (${codeOf(error)}); name a file beside this one, or a pack's as "${IN_A_PACK}FOLDER/FILE"`;
      diagnostics.push(errorAt(origin.locate(['source', index]), message));
      return '';
    }
  });
  const afterSource = (script: string) => [...texts, COMMAND_HEADING, script].join('\n');
  const steps = SCRIPT_KEYS.flatMap((key) => (typeof tool[key] === 'string' ? [[key, afterSource(tool[key])]] : []));
  return { ...tool, ...Object.fromEntries(steps) };
}
