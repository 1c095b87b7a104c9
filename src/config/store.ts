import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, UserError } from '../support/errors.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Diagnostic, PostgresConfig } from './types.ts';

const URL_SOURCES = ['urlFile', 'urlEnv', 'credential'] as const;
const DEFAULTS = { graceSeconds: 5, historyDays: 365 };

const credentialPath = (name: string | undefined, { CREDENTIALS_DIRECTORY }: NodeJS.ProcessEnv) =>
  name && CREDENTIALS_DIRECTORY && join(CREDENTIALS_DIRECTORY, name);

/** A config says only where the database's URL is, so that no copy or dump of it holds the password. */
export function resolveStore(
  { tree, data }: ConfigFile,
  env: NodeJS.ProcessEnv,
  sources: Sources,
  diagnostics: Diagnostic[],
): { postgres: PostgresConfig } | undefined {
  const { store } = data.spec ?? {};
  const written = store?.postgres;
  if (!written) return undefined;
  if (URL_SOURCES.filter((key) => written[key]).length !== 1) {
    const message = `"postgres" needs exactly one of ${URL_SOURCES.join(', ')}, to say where the database's URL is`;
    diagnostics.push(errorAt(tree.locate(['spec', 'store', 'postgres']), message));
  }
  const urlFile = written.urlFile && absolutePath(dirname(tree.source.file), written.urlFile);
  const secretFile = urlFile || credentialPath(written.credential, env);
  if (secretFile) sources.addTokenFile(secretFile);
  return { postgres: { ...DEFAULTS, ...written, ...(urlFile && { urlFile }) } };
}

function readUrl({ urlFile, urlEnv, credential }: PostgresConfig, env: NodeJS.ProcessEnv): string {
  if (urlEnv) {
    const url = env[urlEnv];
    if (url) return url;
    throw new UserError(`The variable ${urlEnv} is not set. Set it to the database's URL (store.postgres.urlEnv).`);
  }
  const file = urlFile ?? credentialPath(credential, env);
  if (!file) {
    throw new UserError(
      `$CREDENTIALS_DIRECTORY is not set. Run this in a unit with LoadCredential=${credential}:FILE, or use --server.`,
    );
  }
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new UserError(`Cannot read the database's URL in ${file} (${codeOf(error)}). Let this user read that file.`);
  }
}

/** No error quotes the URL. */
export function databaseUrl(postgres: PostgresConfig, env = process.env): string {
  const url = readUrl(postgres, env).trim();
  if (/^postgres(ql)?:\/\/[^\n#]*$/.test(url)) return url;
  const place = postgres.urlFile ?? postgres.urlEnv ?? postgres.credential;
  throw new UserError(
    `${place} must hold one URL, such as postgres://USER:PASSWORD@HOST/DATABASE. In a password, write # as %23 and / as %2F.`,
  );
}
