// `mcpServers`. An entry may be pasted from any client's config, and clients spell the same thing in several ways.
import { dirname } from 'node:path';
import { errorAt, warningAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import type { Fail } from './parameters.ts';
import { absolutePath } from './paths.ts';
import type { Diagnostic, Origin, ServerConfig } from './types.ts';
import type { Written } from './written.ts';

type WrittenServer = Written<'mcpServers'>[string];

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_PREFIX_LENGTH = 40;

/** A client's own settings, each with ours for the same purpose. */
const WITHOUT_EFFECT = { autoApprove: 'confirm', alwaysAllow: 'confirm', trust: 'confirm', timeout: 'timeoutSeconds' };

/** It holds "__" only at its end, so that a role's "docs__*" cannot also mean another server's tools. */
const prefixOf = (name: string) =>
  `${name
    .replace(/[^\w-]+/g, '-')
    .replace(/_+/g, '_')
    .replace(/_$/, '')}__`;

function checkUrl(url: string, key: string, fail: Fail): void {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) fail([key], `"${key}" must be an http or https URL`);
  else if (parsed.username || parsed.password || url.includes('${')) {
    fail([key], 'a URL can hold no password and no variable; send the secret in "headers"');
  }
}

/** A server gets only the variables that it names, so any other would be empty. */
function checkVariables(texts: Readonly<Record<string, string>>, key: string, known: readonly string[], fail: Fail) {
  for (const [name, text] of Object.entries(texts)) {
    for (const [whole, inner = ''] of text.matchAll(/\$\{([^}]*)\}/g)) {
      if (known.includes(inner)) continue;
      const variable = /^(?:env:\/*|input:)?(\w+)/.exec(inner)?.[1] ?? 'NAME';
      const respell = variable === inner ? '' : `write \${${variable}}, and `;
      fail([key, name], `${whole} has no value; ${respell}name ${variable} in this server's "secrets" or "envVars"`);
    }
  }
}

function commandOf({ command = [], args = [] }: WrittenServer, { directory }: Origin): string[] | undefined {
  const [program, ...words] = [command, args].flat();
  if (!program || command.length === 0) return undefined;
  return [program.includes('/') ? absolutePath(directory, program) : program, ...words];
}

function buildServer(name: string, written: WrittenServer, origin: Origin, fail: Fail): ServerConfig {
  const { secrets = [], envVars = [], headers = {}, confirm = ['changes'], profile, secondPerson, mask, cwd } = written;
  const urlKey = (['url', 'serverUrl', 'httpUrl'] as const).find((key) => written[key]);
  const url = urlKey && written[urlKey];
  const command = commandOf(written, origin);
  const env = { ...written.environment, ...written.env };
  if (!command === !url) fail([], `server "${name}" needs either "command" or "url"`);
  if (urlKey && url) checkUrl(url, urlKey, fail);
  if (url && profile !== undefined) {
    fail(['profile'], 'a profile cannot confine a server that is reached by "url"; remove it, or use "command"');
  }
  checkVariables(env, written.env ? 'env' : 'environment', [...secrets, ...envVars], fail);
  checkVariables(headers, 'headers', [...secrets, ...envVars], fail);
  const kind = written.type ?? written.transport;
  const isSse = kind === 'sse' || (kind === undefined && /\/sse\/?(\?|$)/.test(url ?? ''));
  return {
    ...{ name, origin, command, url, env, headers, secrets, envVars, profile, secondPerson, mask },
    prefix: prefixOf(name),
    type: url ? (isSse ? 'sse' : 'http') : 'stdio',
    workingDir: cwd && absolutePath(origin.directory, cwd),
    parameters: [],
    tools: written.tools ?? written.allowedTools,
    excludedTools: [...(written.excludedTools ?? []), ...(written.disabledTools ?? [])],
    confirm: typeof confirm === 'string' ? [confirm] : confirm,
    timeoutSeconds: written.timeoutSeconds || DEFAULT_TIMEOUT_SECONDS,
  };
}

/** The sound entries that are not disabled. */
export function resolveServers({ tree, data }: ConfigFile, diagnostics: Diagnostic[]): ServerConfig[] {
  const directory = dirname(tree.source.file);
  const servers: ServerConfig[] = [];
  for (const [name, written] of Object.entries(data.spec?.mcpServers ?? {})) {
    if (!written || written.disabled) continue;
    const origin: Origin = { directory, locate: (below) => tree.locate(['spec', 'mcpServers', name, ...below]) };
    const faults: Diagnostic[] = [];
    const fail: Fail = (below, message) => void faults.push(errorAt(origin.locate(below), message));
    const server = buildServer(name, written, origin, fail);
    const twin = servers.find(({ prefix }) => prefix === server.prefix);
    if (twin) fail([], `"${name}" and "${twin.name}" would both name their tools ${twin.prefix}…; rename one`);
    if (server.prefix.length > MAX_PREFIX_LENGTH + '__'.length) {
      fail([], `a server's name starts the name of each of its tools; use at most ${MAX_PREFIX_LENGTH} characters`);
    }
    for (const [key, ours] of Object.entries(WITHOUT_EFFECT)) {
      const value = Reflect.get(written, key);
      const saysSomething = Array.isArray(value) ? value.length > 0 : Boolean(value);
      if (saysSomething)
        diagnostics.push(warningAt(origin.locate([key]), `"${key}" has no effect here; use "${ours}"`));
    }
    diagnostics.push(...faults);
    if (faults.length === 0) servers.push(server);
  }
  return servers;
}
