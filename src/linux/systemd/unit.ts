import { readFile } from 'node:fs/promises';
import { maskText } from '../../masking/index.ts';
import { succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { failure, type Manager, query, systemctl } from './manager.ts';
import { isTemplate } from './names.ts';
import { type Properties, parseCount, parseNames, parseProperties } from './parse.ts';

// Not ExecStart or Environment, which can hold secrets.
const PROPERTIES = [
  'Id,Names,Description,LoadState,LoadError,ActiveState,SubState,UnitFileState,FragmentPath,NeedDaemonReload',
  'Result,ExecMainCode,ExecMainStatus,MainPID,MemoryCurrent,CPUUsageNSec,TasksCurrent,NRestarts,StatusText',
  'ActiveEnterTimestamp,StateChangeTimestamp,ConditionResult,ConditionTimestamp,NextElapseUSecRealtime,TriggeredBy',
].join();

export interface Unit {
  /** The real name, whichever alias was asked for. */
  readonly id: string;
  readonly names: readonly string[];
  readonly properties: Properties;
  /** Its PIDs mean nothing on this machine. */
  readonly isRemote?: boolean;
}

/** A transient unit is described by its command line, and a service words its own status. */
const withTextMasked = ({ Description = '', StatusText = '', ...others }: Properties): Properties => ({
  ...others,
  Description: maskText(Description),
  StatusText: maskText(StatusText),
});

/** Applies no limit. */
export async function showUnits(manager: Manager, names: readonly string[]): Promise<Unit[]> {
  if (names.length === 0) return [];
  const blocks = parseProperties(await query(manager, ['show', `--property=${PROPERTIES}`, '--', ...names]));
  return blocks.map(withTextMasked).map((properties) => ({
    id: properties.Id ?? '',
    names: parseNames(properties.Names),
    properties,
    ...(manager.remote && { isRemote: true }),
  }));
}

async function showUnit(manager: Manager, name: string): Promise<Unit> {
  const [unit] = await showUnits(manager, [name]);
  if (!unit) throw new UserError(`systemctl said nothing about ${name}.`);
  return unit;
}

/** systemd knows a template only through an instance of it. */
async function showTemplate(manager: Manager, name: string): Promise<Unit> {
  const { id, names, properties } = await showUnit(manager, name.replace('@', '@i'));
  const template = (instance: string) => instance.replace('@i.', '@.');
  return { id: template(id), names: names.map(template), properties };
}

function admitted({ limit }: Manager, name: string, unit: Unit): Unit {
  if (!limit || limit.allows(unit.id, unit.names)) return unit;
  throw new UserError(
    `${name} is outside the units that this server may touch (${limit.entries.join(', ') || 'none'}). Its owner can add it to builtins.systemd.units.`,
  );
}

/** A unit within the limit, which may not exist. */
export async function lookUpUnit(manager: Manager, name: string): Promise<Unit> {
  if (isTemplate(name)) {
    throw new UserError(`${name} is a template. Name one of its instances, as in ${name.replace('@', '@NAME')}.`);
  }
  return admitted(manager, name, await showUnit(manager, name));
}

/** A unit whose file was removed can still be running, or have failed. */
export function requireExisting({ scope }: Manager, unit: Unit): Unit {
  if (unit.properties.LoadState !== 'not-found' || unit.properties.ActiveState !== 'inactive') return unit;
  const other = scope === 'user' ? 'system' : 'user';
  throw new UserError(
    `There is no ${scope} unit ${unit.id}. Find its name with list_services, or try scope "${other}".`,
  );
}

export const findUnit = async (manager: Manager, name: string): Promise<Unit> =>
  requireExisting(manager, await lookUpUnit(manager, name));

/** The unit's file and its drop-ins, each under its path. */
export async function readUnitFile(manager: Manager, name: string): Promise<string> {
  const unit = isTemplate(name)
    ? requireExisting(manager, admitted(manager, name, await showTemplate(manager, name)))
    : await findUnit(manager, name);
  if (unit.properties.LoadState === 'masked') return `${unit.id} is masked: it has no settings, and cannot be started.`;
  const result = await systemctl(manager, ['cat', '--', unit.id]);
  if (!succeeded(result)) throw failure('systemctl', result);
  // stderr warns of a file that has changed since systemd read it.
  return maskText(`${result.stderr}${result.stdout}`.trimEnd());
}

/** For where systemd does not account for memory. */
export async function mainProcessMemory({ properties, isRemote }: Unit): Promise<number | undefined> {
  const pid = parseCount(properties.MainPID);
  const status = pid && !isRemote ? await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '') : '';
  const kibibytes = parseCount(/^VmRSS:\s*(\d+)/m.exec(status)?.[1]);
  return kibibytes && kibibytes * 1024;
}
