import { buildParameters, type Fail } from './parameters.ts';
import { absolutePath } from './paths.ts';
import type { Origin, PromptConfig, ResourceConfig, ToolConfig } from './types.ts';
import type { WrittenPrompt, WrittenResource, WrittenTool } from './written.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;

export function buildTool(written: WrittenTool, origin: Origin, fail: Fail): ToolConfig {
  const { name, command, workingDir, outputSchema } = written;
  const output = written.output ?? (outputSchema ? 'json' : 'text');
  if (![command].flat()[0]?.trim()) fail(['command'], `tool "${name}" has an empty command; say what it runs`);
  if (written.readOnly && written.destructive) {
    fail(['destructive'], `tool "${name}" cannot be both "readOnly" and "destructive"; remove one`);
  }
  if (outputSchema && output !== 'json') fail(['output'], `tool "${name}" has an "outputSchema"; write "output: json"`);
  if (outputSchema && outputSchema.type !== 'object') {
    fail(['outputSchema', 'type'], `the "outputSchema" of tool "${name}" needs "type: object", as MCP clients expect`);
  }
  return {
    description: '',
    envVars: [],
    env: {},
    ignoreExitCodes: [],
    async: false,
    confirm: false,
    requires: [],
    ...written,
    origin,
    output,
    parameters: buildParameters(written.parameters, origin.directory, fail),
    timeoutSeconds: written.timeoutSeconds || DEFAULT_TIMEOUT_SECONDS,
    ...(workingDir && { workingDir: absolutePath(origin.directory, workingDir) }),
  };
}

export function buildResource(written: WrittenResource, origin: Origin, fail: Fail): ResourceConfig {
  // In simple-mcp files "" and 0 stand for "none".
  const { contentFile, directory, command, intervalSeconds, ...rest } = written;
  return {
    ...rest,
    origin,
    parameters: buildParameters(written.parameters, origin.directory, fail),
    timeoutSeconds: written.timeoutSeconds || DEFAULT_TIMEOUT_SECONDS,
    ...(command ? { command } : {}),
    ...(intervalSeconds ? { intervalSeconds } : {}),
    ...(contentFile && { contentFile: absolutePath(origin.directory, contentFile) }),
    ...(directory && { directory: absolutePath(origin.directory, directory) }),
  };
}

export function buildPrompt(written: WrittenPrompt, origin: Origin, fail: Fail): PromptConfig {
  return { ...written, origin, parameters: buildParameters(written.parameters, origin.directory, fail) };
}
