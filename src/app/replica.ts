// Loaded only for a config that has store.postgres.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { databaseUrl } from '../config/store.ts';
import type { Config, PostgresConfig, ToolConfig } from '../config/types.ts';
import { PostgresStores } from '../state/postgres/index.ts';
import { digestOf } from '../support/digest.ts';
import type { Log } from '../support/log.ts';
import type { Storage } from './stores.ts';

function scriptOf({ command, origin }: ToolConfig): string | undefined {
  const path = resolve(origin.directory, String(command).trim());
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Where a replica listens or keeps its files does not count. */
function revisionOf({ tools, builtins, approvals, profiles, roles }: Config): number {
  const meaning = [tools, tools.map(scriptOf), builtins, approvals, profiles, roles];
  const text = JSON.stringify(meaning, (key, value) => (key === 'origin' && value?.locate ? undefined : value));
  return Number.parseInt(digestOf(text).slice(0, 13), 16);
}

/** Makes this gateway one of those that share the database. */
export async function joinReplicas(
  config: Config,
  postgres: PostgresConfig,
  log: Log,
  env?: NodeJS.ProcessEnv,
): Promise<Storage> {
  const { stateDir, limits } = config;
  const stores = new PostgresStores({ ...postgres, url: databaseUrl(postgres, env), stateDir, limits, log });
  await stores.open();
  return { stores, folder: stores.local, replicas: { shared: stores, history: stores.history, revisionOf } };
}
