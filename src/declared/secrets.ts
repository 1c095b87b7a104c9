// The secrets that a command is given: those of `secrets`, and the values in its environment that look like one.
import { readFileSync, statSync } from 'node:fs';
import { secretValues } from '../catalog/arguments.ts';
import type { Arguments, Parameters } from '../catalog/parameter.ts';
import type { Config, Diagnostic, SecretConfig, ToolConfig } from '../config/types.ts';
import { awkMasker } from '../masking/awk.ts';
import { fingerprints } from '../masking/fingerprints.ts';
import { MAX_SECRET_BYTES, rememberSecrets } from '../masking/known.ts';
import { MASK } from '../masking/rule.ts';
import { spellingsOf } from '../masking/spellings.ts';
import { MIN_SECRET_LENGTH, rememberSecretsAmong } from '../masking/variables.ts';
import { codeOf, messageOf, UserError } from '../support/errors.ts';

const AWK_MASKER = 'SYSGATE_MASK';
const FINGERPRINTS = 'SYSGATE_KNOWN';
const CLOSED_FILES = 'SYSGATE_CLOSED_FILES';

function readFile(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_SECRET_BYTES) return readFileSync(path, 'utf8');
  } catch (error) {
    const isAbsent = codeOf(error) === 'ENOENT';
    throw new UserError(
      isAbsent
        ? `${path} does not exist; create it`
        : `${path} cannot be read (${codeOf(error)}); let the server's user read it`,
    );
  }
  throw new UserError(
    `${path} is not a regular file of at most ${MAX_SECRET_BYTES / 1024} KiB; name the secret's own file`,
  );
}

function readValue({ file, env, credential }: SecretConfig): string {
  if (file)
    return readFile(file)
      .replace(/^\uFEFF/, '')
      .trimEnd();
  if (!env)
    throw new UserError(
      `$CREDENTIALS_DIRECTORY is not set; run the server in a unit with LoadCredential=${credential}:FILE`,
    );
  const value = process.env[env];
  if (value === undefined) throw new UserError(`the variable ${env} is not set; set it where the server runs`);
  return value;
}

function readSecret(name: string, secret: SecretConfig): string {
  try {
    const value = readValue(secret);
    if (value.length < MIN_SECRET_LENGTH)
      throw new UserError(`it is empty, or has fewer than ${MIN_SECRET_LENGTH} characters; give the whole value`);
    if (/[\0\uFFFD]/.test(value)) throw new UserError('it is not UTF-8 text; store it in base64');
    rememberSecrets([value]);
    return value;
  } catch (error) {
    throw new UserError(`secret "${name}" cannot be used: ${messageOf(error)}`);
  }
}

/**
 * The named secrets as variables. They are read anew each time, so a replaced file counts from the next call. A worker's
 * config has none: it gets them with each call.
 */
export function secretVariables(
  names: readonly string[] = [],
  { secrets }: Pick<Config, 'secrets'>,
): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (secrets?.[name] ? [[name, readSecret(name, secrets[name])]] : [])),
  );
}

/**
 * Reads each secret, so that it is masked from now on, and gives an error for each that cannot be read. `onlyFiles` is
 * for judging a service's config from outside it, where its variables and credentials are not.
 */
export function checkSecrets({ secrets = {} }: Config, onlyFiles: boolean): Diagnostic[] {
  return Object.entries(secrets).flatMap(([name, secret]): Diagnostic[] => {
    if (onlyFiles && !secret.file) return [];
    try {
      readSecret(name, secret);
      return [];
    } catch (error) {
      return [{ severity: 'error', message: messageOf(error), place: secret.origin.locate([]) }];
    }
  });
}

/** For a script that searches whole folders, which the check of its `path` cannot keep from these. One on each line. */
const closedFiles = ({ stateDir, audit, inputs }: Config) =>
  [stateDir, audit?.file ?? [], inputs.tokenFiles].flat().join('\n');

/** `env` holds the tool's `env` and `envVars`. */
export function declaredSecrets(
  entry: ToolConfig,
  config: Config,
  env: Readonly<Record<string, string>>,
  parameters: Parameters,
) {
  const named = [...entry.envVars, ...Object.keys(entry.env)];
  const inEnv = rememberSecretsAmong(Object.fromEntries(named.map((name) => [name, env[name] ?? ''])));
  const scripts = String([entry.command, entry.preview, entry.verify, entry.undo]);
  const usesAwkMasker = scripts.includes(AWK_MASKER);
  const searchesHere = !entry.hosts && scripts.includes(CLOSED_FILES);
  return {
    /** For a real run. */
    variables: () => ({
      ...secretVariables(entry.secrets, config),
      ...(usesAwkMasker && {
        [AWK_MASKER]: awkMasker(),
        [FINGERPRINTS]: fingerprints(entry.hosts !== undefined)
          .flat()
          .join(' '),
      }),
      ...(searchesHere && { [CLOSED_FILES]: closedFiles(config) }),
    }),
    /** For a dry run. */
    shownVariables: () => ({
      ...Object.fromEntries(
        Object.keys(entry.env)
          .filter((name) => inEnv.some((secret) => env[name]?.includes(secret)))
          .map((name) => [name, MASK]),
      ),
      ...Object.fromEntries((entry.secrets ?? []).map((name) => [name, MASK])),
    }),
    /** What a call's command is given, and so may be told to a host that masks its output. */
    toMask: (args: Arguments) =>
      spellingsOf([
        ...secretValues(args, parameters),
        ...inEnv,
        ...Object.values(secretVariables(entry.secrets, config)),
      ]),
  };
}
