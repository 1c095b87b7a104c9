import { maskText } from '../../masking/index.ts';
import { succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { failure, type Manager, systemctl } from './manager.ts';
import { isTemplate, type UnitType } from './names.ts';
import { showUnits } from './unit.ts';

export interface UnitRow {
  readonly unit: string;
  readonly load: string;
  readonly active: string;
  readonly sub: string;
  readonly description: string;
}

interface UnitFilter {
  /** An active state or a substate. */
  readonly state?: string;
  readonly type?: UnitType;
  /** A glob, or part of a name. */
  readonly pattern?: string;
}

function globsFor(pattern: string | undefined): string[] {
  if (!pattern) return [];
  return /[*?[]/.test(pattern) ? [pattern, `${pattern}.service`] : [`*${pattern}*`];
}

async function table<Row>(manager: Manager, verb: string, { type, pattern }: UnitFilter): Promise<Row[]> {
  const options = ['--all', '--full', '--output=json', ...(type ? [`--type=${type}`] : [])];
  const result = await systemctl(manager, [verb, ...options, '--', ...globsFor(pattern)]);
  // list-unit-files exits 1 when nothing matches.
  if (result.stdout.trim() === '[]') return [];
  if (!succeeded(result)) throw failure('systemctl', result);
  if (result.isCut) throw new UserError('There are too many units to list. Give a pattern or a type.');
  if (!result.stdout.startsWith('[')) throw new UserError('Listing units needs systemd 246 or later.');
  return JSON.parse(result.stdout);
}

/** systemd forgets a stopped unit that nothing refers to, so those are found by their files. */
async function installedUnits(manager: Manager, filter: UnitFilter): Promise<UnitRow[]> {
  if (filter.state && filter.state !== 'inactive') return [];
  const files = await table<{ unit_file: string; state: string }>(manager, 'list-unit-files', filter);
  return files
    .filter(({ unit_file, state }) => state !== 'alias' && !isTemplate(unit_file))
    .map(({ unit_file: unit, state }) => {
      const load = state.startsWith('masked') ? 'masked' : 'loaded';
      return { unit, load, active: 'inactive', sub: 'dead', description: '' };
    });
}

async function limitTest(manager: Manager): Promise<(id: string) => boolean> {
  const { limit } = manager;
  if (!limit) return () => true;
  const instances = limit.named.filter((name) => !isTemplate(name));
  const named = await showUnits(manager, instances);
  return (id) => limit.allows(id, named.find((unit) => unit.id === id)?.names ?? []);
}

/** The units within the limit, by name. */
export async function listUnits(manager: Manager, filter: UnitFilter): Promise<UnitRow[]> {
  const [loaded, installed, isAllowed] = await Promise.all([
    table<UnitRow>(manager, 'list-units', filter),
    installedUnits(manager, filter),
    limitTest(manager),
  ]);
  return [...new Map([...installed, ...loaded].map((row) => [row.unit, row])).values()]
    .filter(({ load, active }) => load !== 'not-found' || active !== 'inactive')
    .filter(({ active, sub }) => !filter.state || filter.state === active || filter.state === sub)
    .filter(({ unit }) => isAllowed(unit))
    .map((row) => ({ ...row, description: maskText(row.description) }))
    .sort((a, b) => (a.unit < b.unit ? -1 : 1));
}
