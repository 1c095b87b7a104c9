// A config says only where each secret is, so that no copy or dump of it holds one.
import { dirname, join } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Config, Diagnostic, Origin, SecretConfig } from './types.ts';

const PLACES = ['file', 'env', 'credential'] as const;

export function resolveSecrets(
  { tree, data }: ConfigFile,
  env: NodeJS.ProcessEnv,
  sources: Sources,
  diagnostics: Diagnostic[],
): Record<string, SecretConfig> {
  const directory = dirname(tree.source.file);
  const entries = Object.entries(data.spec?.secrets ?? {}).map(([name, written]) => {
    const origin: Origin = { directory, locate: (below) => tree.locate(['spec', 'secrets', name, ...below]) };
    if (PLACES.filter((place) => written[place]).length !== 1) {
      const message = `secret "${name}" needs exactly one of ${PLACES.join(', ')}, to say where its value is`;
      diagnostics.push(errorAt(origin.locate([]), message));
    }
    const inCredentials =
      written.credential && env.CREDENTIALS_DIRECTORY && join(env.CREDENTIALS_DIRECTORY, written.credential);
    const file = written.file ? absolutePath(directory, written.file) : inCredentials;
    if (file) sources.addTokenFile(file);
    return [name, { ...written, ...(file && { file }), origin }];
  });
  return Object.fromEntries(entries);
}

/** An error for each secret that a tool or a server names and cannot get. */
export function unknownSecrets({ tools, mcpServers = [], secrets = {} }: Config): Diagnostic[] {
  return [...tools, ...mcpServers].flatMap((tool) =>
    (tool.secrets ?? []).flatMap((name, index) => {
      const isServer = 'prefix' in tool;
      const fail = (problem: string) =>
        errorAt(tool.origin.locate(['secrets', index]), `${isServer ? 'server' : 'tool'} "${tool.name}" ${problem}`);
      // Clients' configs pass a secret on as `TOKEN: ${TOKEN}`.
      const isSetInEnv = Object.hasOwn(tool.env, name) && !(isServer && tool.env[name] === `\${${name}}`);
      if (isSetInEnv || tool.envVars.includes(name))
        return fail(`gets ${name} twice; take it out of "env" or "envVars"`);
      if (Object.hasOwn(secrets, name)) return [];
      const hint = didYouMean(name, Object.keys(secrets)) || ` Add it there, as in "${name}: { file: FILE }".`;
      return fail(`names the secret ${name}, which is not under "secrets".${hint}`);
    }),
  );
}
