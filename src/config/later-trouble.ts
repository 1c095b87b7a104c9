// Warnings for tools that load and run, but will go wrong in some client or on some later day.

import { warningAt } from './diagnostics.ts';
import type { Config, Diagnostic, ToolConfig } from './types.ts';

const MAX_NAME_LENGTH = 64;

type Warn = (path: readonly (string | number)[], message: string) => void;

/** MCP allows all of this, but a client that rejects one tool as a rule rejects the whole list. */
function checkListing({ name, parameters }: ToolConfig, warn: Warn): void {
  const rejecters = "Claude Desktop, claude.ai and clients of OpenAI's API, such as Codex, reject";
  if (name.includes('.')) warn(['name'], `${rejecters} a name with a dot; write "${name.replaceAll('.', '_')}"`);
  if (name.length > MAX_NAME_LENGTH) {
    warn(['name'], `${rejecters} a name of over ${MAX_NAME_LENGTH} characters; shorten it`);
  }
  for (const [index, { enum: choices = [] }] of parameters.entries()) {
    const warnOf = (what: string) =>
      warn(['parameters', index, 'enum'], `clients of Gemini's API, such as Gemini CLI, reject an "enum" ${what}`);
    if (choices.some((choice) => typeof choice !== 'string')) warnOf('that is not of strings; write "type: string"');
    if (choices.includes('')) warnOf('that holds ""; remove that, and write "required: false"');
  }
}

export function laterTrouble({ tools, deferLoading }: Pick<Config, 'tools' | 'deferLoading'>): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  for (const tool of tools) {
    const warn: Warn = (path, message) =>
      warnings.push(warningAt(tool.origin.locate(path), `tool "${tool.name}": ${message}`));
    // Behind tool search no client sees the tool's name or schema.
    if (!deferLoading) checkListing(tool, warn);
    if (tool.async && tool.hasDefaultTimeout) {
      warn(['async'], `as a task it is still stopped after the default ${tool.timeoutSeconds} s; set "timeoutSeconds"`);
    }
  }
  return warnings;
}
