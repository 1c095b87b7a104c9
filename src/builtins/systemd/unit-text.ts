import { constants } from 'node:os';
import type { UnitRow } from '../../linux/systemd/list.ts';
import { type Properties, parseCount, parseNames, parseTime } from '../../linux/systemd/parse.ts';
import { mainProcessMemory, type Unit } from '../../linux/systemd/unit.ts';
import { counted, formatBytes } from '../../support/units.ts';
import { timeText } from './log-text.ts';

const MAX_ROWS = 300;
/** ExecMainCode for a process that exited, as against one that a signal ended. */
const EXITED = '1';

function rowText({ unit, load, active, sub, description }: UnitRow): string {
  const state = [active, sub !== active && `(${sub})`, load !== 'loaded' && `[${load}]`].filter(Boolean).join(' ');
  return `${unit} ${state}${description && description !== unit ? ` - ${description}` : ''}`;
}

export function listText(rows: readonly UnitRow[]): string {
  const rest =
    rows.length > MAX_ROWS ? [`${rows.length - MAX_ROWS} more are not shown. Narrow the list with a pattern.`] : [];
  return [...rows.slice(0, MAX_ROWS).map(rowText), ...rest].join('\n');
}

function coarseDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [minutes, hours, days] = [Math.floor(seconds / 60), Math.floor(seconds / 3600), Math.floor(seconds / 86_400)];
  if (days > 0) return `${days} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

function resultText({ Result, ExecMainCode, ExecMainStatus }: Properties): string | undefined {
  if (!Result || Result === 'success') return undefined;
  const status = parseCount(ExecMainStatus);
  if (!status) return Result;
  const signal = Object.entries(constants.signals).find(([, number]) => number === status)?.[0];
  return `${Result} (${ExecMainCode === EXITED ? `exit code ${status}` : (signal ?? `signal ${status}`)})`;
}

export function crashLoopText({ id, properties }: Unit): string {
  const result = resultText(properties);
  const restarts = counted(parseCount(properties.NRestarts) ?? 0, 'restart');
  return `${id} crash loop - ${restarts}${result ? `, last result ${result}` : ''}`;
}

async function memoryText(unit: Unit): Promise<string | undefined> {
  const accounted = parseCount(unit.properties.MemoryCurrent);
  if (accounted !== undefined) return formatBytes(accounted);
  const main = await mainProcessMemory(unit);
  return main ? `${formatBytes(main)} (main process)` : undefined;
}

const fields = (values: Record<string, string | number | false | undefined>) =>
  Object.entries(values).flatMap(([label, value]) => (value || value === 0 ? `${label}: ${value}` : []));

function stateFields({ properties }: Unit): string[] {
  const { ActiveState, SubState, LoadState, LoadError, UnitFileState, ConditionResult, ConditionTimestamp } =
    properties;
  return fields({
    State: SubState === ActiveState ? ActiveState : `${ActiveState} (${SubState})`,
    Result: resultText(properties),
    Skipped: ConditionResult === 'no' && !!ConditionTimestamp && 'a condition in its unit file was not met',
    Load: LoadState !== 'loaded' && `${LoadState} ${LoadError?.replace(/^\S+ /, '') ?? ''}`.trim(),
    'At boot': UnitFileState,
    PID: parseCount(properties.MainPID) || undefined,
    Warning: properties.NeedDaemonReload === 'yes' && 'its file has changed; systemctl daemon-reload applies that',
  });
}

export const stateText = (unit: Unit): string => stateFields(unit).join('\n');

export async function statusText(unit: Unit): Promise<string> {
  const { id, names, properties } = unit;
  const isActive = properties.ActiveState === 'active';
  const since = parseTime(isActive ? properties.ActiveEnterTimestamp : properties.StateChangeTimestamp);
  const nextRun = parseTime(properties.NextElapseUSecRealtime);
  const nanoseconds = parseCount(properties.CPUUsageNSec);
  const details = fields({
    Since: since && timeText(since),
    Uptime: isActive && since && coarseDuration(Date.now() - since.getTime()),
    Memory: await memoryText(unit),
    CPU: nanoseconds !== undefined && `${(nanoseconds / 1e9).toFixed(3)} s`,
    Tasks: parseCount(properties.TasksCurrent),
    Restarts: parseCount(properties.NRestarts),
    Status: properties.StatusText,
    'Next run': nextRun && timeText(nextRun),
    'Started by': parseNames(properties.TriggeredBy).join(', '),
    Aliases: names.filter((name) => name !== id).join(', '),
    File: properties.FragmentPath,
  });
  const title = properties.Description && properties.Description !== id ? `${id} - ${properties.Description}` : id;
  return [title, ...stateFields(unit), ...details].join('\n');
}
