// Loaded only for a config that has `mcpServers`.
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, ServerConfig } from '../config/types.ts';
import type { Confinement } from '../declared/confinement.ts';
import { secretVariables } from '../declared/secrets.ts';
import { rememberSecrets } from '../masking/known.ts';
import { replaceFile } from '../state/files/record.ts';
import { digestOf } from '../support/digest.ts';
import { promptsOf, sourcesOf } from '../upstream/documents.ts';
import { rememberSecretsOf, type ServerPlan } from '../upstream/plan.ts';
import { type NoteFile, Server } from '../upstream/server.ts';
import { toolsOf } from '../upstream/tools.ts';
import { profileOf } from './profiles/entries.ts';
import type { PlannedServer, RunningServers } from './running-servers.ts';

/** Only a saving of time depends on it, so a file that cannot be read or written is as good as none. */
function noteFile(stateDir: string, { prefix }: ServerConfig, key: string): NoteFile {
  const path = join(stateDir, 'servers', `${prefix}notes.json`);
  return {
    read() {
      try {
        const kept = JSON.parse(readFileSync(path, 'utf8'));
        return kept.key === key ? { ...kept.notes } : {};
      } catch {
        return {};
      }
    },
    write(notes) {
      try {
        // Root must leave no file in the service's folder.
        const owner = statSync(stateDir, { throwIfNoEntry: false })?.uid;
        if (owner !== undefined && owner !== process.getuid?.()) return;
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        replaceFile(path, JSON.stringify({ key, notes }));
      } catch {
        // The next start lists the server again.
      }
    },
  };
}

/** Stands for all that decides what is started or reached. A change to anything else leaves the server running. */
function keyOf(entry: ServerConfig, { profiles }: Config): string {
  const { name, type, command, env, workingDir, url, headers, secrets, envVars } = entry;
  const profile = command && profileOf(entry, profiles);
  return digestOf([name, type, command, env, workingDir, url, headers, secrets, envVars, profile]);
}

/** A server with no profile can read the token files, and would hand one caller the token of another. */
function rememberTokens({ auth }: Config): void {
  for (const { file, fault } of typeof auth === 'object' ? auth.tokens : []) {
    if (file && !fault && existsSync(file)) rememberSecrets([readFileSync(file, 'utf8').trim()]);
  }
}

/** Nothing starts before the config is in force. */
export function planServers(config: Config, confinement: Confinement, running?: RunningServers): PlannedServer[] {
  rememberTokens(config);
  return (config.mcpServers ?? []).map((entry) => {
    rememberSecretsOf(entry);
    const passed = entry.envVars.flatMap((name) => (name in process.env ? [[name, process.env[name]]] : []));
    const plan: ServerPlan = {
      entry,
      place: entry.command ? confinement.server(entry) : {},
      variables: () => ({ ...Object.fromEntries(passed), ...secretVariables(entry.secrets, config) }),
    };
    const key = keyOf(entry, config);
    const server = running?.find(key) ?? new Server(plan, noteFile(config.stateDir, entry, key));
    const entries = () => ({
      tools: toolsOf(server, plan, config.limits.maxOutputBytes),
      prompts: promptsOf(server, entry),
      sources: sourcesOf(server, entry),
    });
    return { key, server, plan, entries };
  });
}
