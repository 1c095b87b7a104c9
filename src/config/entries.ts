import { splitAtFirstTag } from '../support/parameter-tags.ts';
import { checkChange } from './change.ts';
import { buildConfirmWhen } from './confirm-when.ts';
import { checkPlacement } from './hosts.ts';
import { buildParameters, type Fail } from './parameters.ts';
import { absolutePath } from './paths.ts';
import type { Origin, ParameterConfig, PromptConfig, ResourceConfig, ToolConfig } from './types.ts';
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
  checkPlacement(written, fail);
  const parameters = buildParameters(written.parameters, origin.directory, fail);
  checkChange(written, parameters, fail);
  const [folder, subfolder] = splitAtFirstTag(workingDir ?? '', parameters);
  return {
    description: '',
    envVars: [],
    env: {},
    ignoreExitCodes: [],
    async: false,
    confirm: false,
    requires: [],
    ...written,
    ...((written.secondPerson || written.confirmWhen) && { confirm: written.confirm || true }),
    ...(written.confirmWhen && { confirmWhen: buildConfirmWhen(written, parameters, fail) }),
    origin,
    output,
    parameters,
    timeoutSeconds: written.timeoutSeconds || DEFAULT_TIMEOUT_SECONDS,
    ...(!written.timeoutSeconds && { hasDefaultTimeout: true }),
    ...(workingDir && { workingDir: absolutePath(origin.directory, folder) }),
    ...(subfolder && { subfolder, hasFixedFolder: folder !== '' }),
  };
}

/** The listed parameters, then a plain string for each other variable of the URI template. */
function uriParameters({ uri, parameters }: WrittenResource, origin: Origin, fail: Fail): ParameterConfig[] {
  const variables = new Set(uri.match(/(?<=\{\+?)[A-Za-z_]\w*(?=\})/g));
  const listed = (parameters ?? []).map((item) => (typeof item === 'string' ? item : item.name));
  const unlisted = [...variables].filter((name) => !listed.includes(name));
  const all = buildParameters([...(parameters ?? []), ...unlisted], origin.directory, fail);
  for (const [index, { name, secret }] of all.entries()) {
    if (secret) fail(['parameters', index, 'secret'], 'a URI is logged, so it can hold no secret; use a tool instead');
    if (variables.has(name)) continue;
    fail(['parameters', index, 'name'], `parameter "${name}" is not in the URI; add {${name}} there, or remove it`);
  }
  return all;
}

export function buildResource(written: WrittenResource, origin: Origin, fail: Fail): ResourceConfig {
  // In simple-mcp files "" and 0 stand for "none".
  const { contentFile, directory, command, intervalSeconds, ...rest } = written;
  return {
    ...rest,
    origin,
    parameters: uriParameters(written, origin, fail),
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
