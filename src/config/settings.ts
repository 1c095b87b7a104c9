import { dirname } from 'node:path';
import { resolveBuiltins } from './builtins.ts';
import { asBoolean, asNumber } from './conform.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { DEFAULT_LIMITS } from './limits.ts';
import { parseListenAddress } from './listen-address.ts';
import { absolutePath } from './paths.ts';
import { resolveProfiles } from './profiles.ts';
import { defaultStateDir, overlapOf } from './state-dir.ts';
import type { ApprovalsConfig, Config, ConfigFlags, Diagnostic, Transport } from './types.ts';

const TRANSPORTS: readonly Transport[] = ['auto', 'http', 'sse', 'stdio'];
const DEFAULT_MAX_ASYNC_TASKS = 20;
const DEFAULT_PROMOTE_AFTER_SECONDS = 50;
const MAX_TIMER_SECONDS = 24 * 24 * 3600;
const DEFAULT_APPROVALS: ApprovalsConfig = { via: ['client', 'desktop', 'cli'], timeoutSeconds: 300 };
const VIA_WITH_CONSOLE: ApprovalsConfig['via'] = ['client', 'desktop', 'web', 'cli'];

/** The settings that a flag or a variable can override: the key in `spec`, and what a value must be. */
const OVERRIDABLE = {
  listenAddr: { key: 'listenAddr', expected: 'write "host:port", ":port", "[::1]:port" or "unix:/path"' },
  transport: { key: 'transport', expected: `use one of ${TRANSPORTS.join(', ')}` },
  tmpdir: { key: 'tmpDir', expected: 'name a folder' },
  verbose: { key: 'verbose', expected: 'write true or false' },
  maxAsyncTasks: { key: 'maxAsyncTasks', expected: 'write a whole number' },
  stateDir: { key: 'stateDir', expected: 'name a folder' },
  promoteAfterSeconds: {
    key: 'promoteAfterSeconds',
    expected: `write a number from 0 (never) to ${MAX_TIMER_SECONDS}`,
  },
  deferLoading: { key: 'deferLoading', expected: 'write true or false' },
} as const;

/** Variables that other servers' users already set. */
const OTHER_VARIABLES: Readonly<Record<string, string>> = { deferLoading: 'defer_loading' };

const parseSwitch = (text: string) => (/^[01]$/.test(text) ? text === '1' : asBoolean(text));
const parseCount = (text: string) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);

const parseFolder = (text: string, base: string) => text && absolutePath(base, text);

function parseSeconds(text: string): number | undefined {
  const seconds = asNumber(text) ?? -1;
  return seconds >= 0 && seconds <= MAX_TIMER_SECONDS ? seconds : undefined;
}

/** Everything but the entries. A flag outranks a variable, which outranks the file. */
export function resolveSettings(
  { tree, data }: ConfigFile,
  flags: ConfigFlags,
  env: NodeJS.ProcessEnv,
  diagnostics: Diagnostic[],
): Omit<Config, 'tools' | 'resources' | 'prompts' | 'inputs' | 'auth' | 'roles'> {
  const { file } = tree.source;
  const {
    tools,
    contextItems,
    resources,
    prompts,
    include,
    packs,
    listenAddr,
    tmpDir: _,
    auth,
    roles,
    audit,
    store,
    secrets,
    mcpServers,
    hosts,
    inventory,
    ssh,
    ...spec
  } = data.spec ?? {};

  function setting<Value>(name: keyof typeof OVERRIDABLE, parse: (text: string, base: string) => Value | undefined) {
    const { key, expected } = OVERRIDABLE[name];
    const flag = name.replace(/[A-Z]/g, '-$&').toLowerCase();
    const variables = [`SYSGATE_${flag.replaceAll('-', '_').toUpperCase()}`].concat(OTHER_VARIABLES[name] ?? []);
    const source = [
      { label: `--${flag}`, text: flags[name] },
      ...variables.map((variable) => ({ label: variable, text: env[variable] || undefined, inFile: false })),
      { label: `"${key}"`, text: data.spec?.[key] === '' ? undefined : data.spec?.[key], inFile: true },
    ].find(({ text }) => text !== undefined);
    if (!source) return undefined;
    const value = parse(String(source.text), source.inFile ? dirname(file) : '.');
    if (value === undefined) {
      const place = source.inFile ? tree.locate(['spec', key]) : undefined;
      diagnostics.push(errorAt(place, `${source.label} cannot be ${JSON.stringify(source.text)}; ${expected}`));
    }
    return value;
  }

  if (spec.http?.publicUrl && !URL.canParse(spec.http.publicUrl)) {
    const message = '"publicUrl" is not a URL; check its host and port';
    diagnostics.push(errorAt(tree.locate(['spec', 'http', 'publicUrl']), message));
  }
  const tmpDir = setting('tmpdir', parseFolder);
  const stateDir = setting('stateDir', parseFolder) || defaultStateDir(file, env);
  const overlap = tmpDir && overlapOf(stateDir, tmpDir);
  if (overlap) {
    const key = (['stateDir', 'tmpDir'] as const).find((name) => data.spec?.[name]);
    diagnostics.push(errorAt(key && tree.locate(['spec', key]), overlap));
  }
  return {
    ...spec,
    file,
    name: data.metadata?.name || 'sysgate',
    listen: setting('listenAddr', parseListenAddress) ?? { host: 'localhost', port: 8080 },
    transport: setting('transport', (text) => TRANSPORTS.find((known) => known === text)) ?? 'auto',
    ...(tmpDir && { tmpDir }),
    verbose: setting('verbose', parseSwitch) ?? false,
    maxAsyncTasks: setting('maxAsyncTasks', parseCount) || DEFAULT_MAX_ASYNC_TASKS,
    stateDir,
    promoteAfterSeconds: setting('promoteAfterSeconds', parseSeconds) ?? DEFAULT_PROMOTE_AFTER_SECONDS,
    promoteWithProgress: spec.promoteWithProgress ?? true,
    emptyResult: spec.emptyResult ?? '(no output)',
    deferLoading: setting('deferLoading', parseSwitch) ?? false,
    builtins: resolveBuiltins({ tree, data }, flags, env, diagnostics),
    profiles: resolveProfiles({ tree, data }, diagnostics),
    approvals: { ...DEFAULT_APPROVALS, ...(spec.console && { via: VIA_WITH_CONSOLE }), ...spec.approvals },
    http: { allowedHosts: [], allowedOrigins: [], trustedProxies: [], ...spec.http },
    ...(audit && { audit: { ...audit, file: audit.file && absolutePath(dirname(file), audit.file) } }),
    limits: { ...DEFAULT_LIMITS, ...spec.limits },
  };
}
