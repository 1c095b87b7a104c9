import { existsSync } from 'node:fs';
import { type Importer, type Tally, withDatabase } from '../../app/database.ts';
import { formatDiagnostic } from '../../config/diagnostics.ts';
import type { Config } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import { EXIT } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print } from '../output.ts';
import { loadServerConfig } from '../server-config.ts';
import { enterAsOwner } from '../state-owner.ts';

const DAY_MS = 24 * 3600 * 1000;

function report(what: string, { added, known, unreadable }: Tally): void {
  print(`${what}: ${added} imported, ${known} there already${unreadable > 0 ? `, ${unreadable} unreadable` : ''}`);
}

function reportLines(what: string, tally: Tally & { oldest: number }, historyDays: number): void {
  report(what, tally);
  if (historyDays === 0 || tally.oldest > Date.now() - historyDays * DAY_MS) return;
  print(
    `Some are older than ${historyDays} days, and will be removed. To keep them, raise store.postgres.historyDays.`,
  );
}

function reportLeft(ids: readonly string[], advice: string): void {
  if (ids.length === 0) return;
  print(`Not imported, since they have not ended: ${ids.join(', ')}. ${advice}`);
  process.exitCode = EXIT.failed;
}

async function fromStateFolder(importer: Importer, { stateDir }: Config, historyDays: number): Promise<void> {
  if (!enterAsOwner(stateDir)) return print(`There is no state folder at ${stateDir}. Name one with --state-dir.`);
  const { history, tasks, output, tasksOnHosts } = await importer.stateFolder('.');
  if (history.added + history.known > 0) reportLines(`History lines in ${stateDir}`, history, historyDays);
  report(`Tasks in ${stateDir}`, tasks);
  report('Kept outputs', output);
  if (tasks.onHosts.length > 0) {
    report('Tasks on hosts, for a replica to finish', tasksOnHosts);
  }
  reportLeft(tasks.attended, 'Run this again once they have.');
  reportLeft(tasks.unattended, 'Run a gateway on this folder without "store" until they have, then run this again.');
}

export async function importFiles(flags: Flags, namedFile: string): Promise<void> {
  const { config, diagnostics } = loadServerConfig(flags);
  if (!config) throw new UserError(diagnostics.map(formatDiagnostic).join('\n'));
  const postgres = config.store?.postgres;
  if (!postgres) {
    throw new UserError(
      `${config.file} names no database. Add "store: { postgres: { urlFile: database.url } }" to it.`,
    );
  }
  if (namedFile && !existsSync(namedFile)) throw new UserError(`There is no audit file ${namedFile}.`);
  if (flags.stateDir && !existsSync(config.stateDir))
    throw new UserError(`There is no state folder at ${config.stateDir}.`);
  const auditFile = namedFile || config.audit?.file;
  await withDatabase(postgres, async ({ importer }) => {
    if (auditFile) {
      const tally = await importer.auditFile(auditFile);
      reportLines(`Audit lines in ${auditFile} and its rotated copies`, tally, postgres.historyDays);
    } else print('The config has no audit.file. To import one, name it: sysgate import FILE');
    await fromStateFolder(importer, config, postgres.historyDays);
  });
}
