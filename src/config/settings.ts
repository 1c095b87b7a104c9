import { dirname } from 'node:path';
import { asBoolean } from './conform.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { DEFAULT_LIMITS } from './limits.ts';
import { parseListenAddress } from './listen-address.ts';
import { absolutePath } from './paths.ts';
import type { Config, ConfigFlags, Diagnostic, Transport } from './types.ts';

const TRANSPORTS: readonly Transport[] = ['auto', 'http', 'sse', 'stdio'];
const DEFAULT_MAX_ASYNC_TASKS = 20;

/** The settings that a flag or a variable can override: the key in `spec`, and what a value must be. */
const OVERRIDABLE = {
  listenAddr: { key: 'listenAddr', expected: 'write "host:port", ":port", "[::1]:port" or "unix:/path"' },
  transport: { key: 'transport', expected: `use one of ${TRANSPORTS.join(', ')}` },
  tmpdir: { key: 'tmpDir', expected: 'name a folder' },
  verbose: { key: 'verbose', expected: 'write true or false' },
  maxAsyncTasks: { key: 'maxAsyncTasks', expected: 'write a whole number' },
} as const;

const parseSwitch = (text: string) => (/^[01]$/.test(text) ? text === '1' : asBoolean(text));
const parseCount = (text: string) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);

/** Everything but the entries. A flag outranks a variable, which outranks the file. */
export function resolveSettings(
  { tree, data }: ConfigFile,
  flags: ConfigFlags,
  env: NodeJS.ProcessEnv,
  diagnostics: Diagnostic[],
): Omit<Config, 'tools' | 'resources' | 'prompts'> {
  const { file } = tree.source;
  const { tools, contextItems, resources, prompts, include, listenAddr, tmpDir: _, ...spec } = data.spec ?? {};

  function setting<Value>(name: keyof typeof OVERRIDABLE, parse: (text: string, base: string) => Value | undefined) {
    const { key, expected } = OVERRIDABLE[name];
    const flag = name.replace(/[A-Z]/g, '-$&').toLowerCase();
    const variable = `SYSGATE_${flag.replaceAll('-', '_').toUpperCase()}`;
    const source = [
      { label: `--${flag}`, text: flags[name] },
      { label: variable, text: env[variable] || undefined },
      { label: `"${key}"`, text: data.spec?.[key] || undefined, inFile: true },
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
  const tmpDir = setting('tmpdir', (text, base) => text && absolutePath(base, text));
  return {
    ...spec,
    file,
    name: data.metadata?.name || 'sysgate',
    listen: setting('listenAddr', parseListenAddress) ?? { host: 'localhost', port: 8080 },
    transport: setting('transport', (text) => TRANSPORTS.find((known) => known === text)) ?? 'auto',
    ...(tmpDir && { tmpDir }),
    verbose: setting('verbose', parseSwitch) ?? false,
    maxAsyncTasks: setting('maxAsyncTasks', parseCount) || DEFAULT_MAX_ASYNC_TASKS,
    http: { allowedHosts: [], allowedOrigins: [], ...spec.http },
    limits: { ...DEFAULT_LIMITS, ...spec.limits },
  };
}
