// Loaded only for a config that has store.postgres.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { History } from '../audit/history.ts';
import { databaseUrl } from '../config/store.ts';
import type { Config, PostgresConfig, ToolConfig } from '../config/types.ts';
import { PostgresStores } from '../state/postgres/index.ts';
import { digestOf } from '../support/digest.ts';
import type { Log } from '../support/log.ts';
import type { OpenGateway } from './open-gateway.ts';

function scriptOf({ command, origin }: ToolConfig): string | undefined {
  const path = resolve(origin.directory, String(command).trim());
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** The same number on every replica whose config gives a call the same meaning, wherever each listens or keeps files. */
function revisionOf({ tools, builtins, approvals, profiles, roles }: Config): number {
  const meaning = [tools, tools.map(scriptOf), builtins, approvals, profiles, roles];
  const text = JSON.stringify(meaning, (key, value) => (key === 'origin' && value?.locate ? undefined : value));
  return Number.parseInt(digestOf(text).slice(0, 13), 16);
}

const withCopyIn = (file: History, database: History): History => ({
  append: async (line) => void (await Promise.all([database.append(line), file.append(line)])),
  query: (filter, signal) => database.query(filter, signal),
});

/** Makes this gateway one of those that share the database. */
export async function joinReplicas(
  { config, gateway, audit, live }: OpenGateway,
  postgres: PostgresConfig,
  log: Log,
  env?: NodeJS.ProcessEnv,
): Promise<PostgresStores> {
  const { stateDir, limits } = config;
  const stores = new PostgresStores({ ...postgres, url: databaseUrl(postgres, env), stateDir, limits, log });
  await stores.open();
  const history = audit.history ? withCopyIn(audit.history, stores.history) : stores.history;
  audit.keepIn({ history, label: 'history', log, outputBytes: config.audit?.outputBytes });
  gateway.join(stores, revisionOf(config));
  live.onReload((next) => gateway.join(stores, revisionOf(next)));
  return stores;
}
