import { defineTool, type Tool } from '../../catalog/tool.ts';
import { crashLoops } from '../../linux/systemd/crash-loops.ts';
import { hasLog, PRIORITIES, readLog } from '../../linux/systemd/journal.ts';
import { listUnits } from '../../linux/systemd/list.ts';
import type { Manager } from '../../linux/systemd/manager.ts';
import { UNIT_TYPES } from '../../linux/systemd/names.ts';
import { findUnit, lookUpUnit, readUnitFile, requireExisting } from '../../linux/systemd/unit.ts';
import { logExcerpt, pageText } from './log-text.ts';
import { type ManagerFor, name, optionalText, scope, unitCheck } from './parameters.ts';
import { crashLoopText, listText, statusText } from './unit-text.ts';

const STATUS_LOG_LINES = 10;
const AT_ANY_PRIORITY =
  'No entry has that priority, but what a service prints is logged as info, even an error. At any priority:';

const annotations = { readOnlyHint: true };

const among = ({ limit }: Manager) =>
  limit ? ` among those that this server may touch (${limit.entries.join(', ')})` : '';

export const readTools = (managerFor: ManagerFor, maxOutputBytes: number): Tool[] => [
  defineTool({
    name: 'list_services',
    description: 'List systemd services, or other units such as timers, and whether each is running or stopped.',
    annotations,
    parameters: {
      state: {
        type: 'string',
        description: 'Only units in this state.',
        enum: ['all', 'running', 'exited', 'failed', 'active', 'inactive', 'activating'],
        default: 'all',
      },
      pattern: optionalText('Part of a name, or a glob such as ssh*.'),
      type: { type: 'string', description: 'The kind of unit.', enum: [...UNIT_TYPES, 'all'], default: 'service' },
      scope,
    },
    async run({ state, pattern, type, scope }, context) {
      const manager = managerFor(scope, context);
      const filter = { pattern, state: state === 'all' ? undefined : state, type: type === 'all' ? undefined : type };
      return listText(await listUnits(manager, filter)) || `No units match${among(manager)}.`;
    },
  }),
  defineTool({
    name: 'get_service_status',
    description:
      'Check whether a systemd service is running: its state, PID, memory, CPU, uptime, restarts and last log lines.',
    annotations,
    parameters: { name, scope },
    beforeApproval: unitCheck(managerFor),
    async run({ name, scope }, context) {
      const manager = managerFor(scope, context);
      const unit = await findUnit(manager, name);
      return `${await statusText(unit)}\n${await logExcerpt(manager, unit, { lines: STATUS_LOG_LINES })}`;
    },
  }),
  defineTool({
    name: 'list_failed_services',
    description:
      'List the systemd services and other units that have failed or crashed. Start here when something is broken.',
    annotations,
    parameters: { scope },
    async run({ scope }, context) {
      const manager = managerFor(scope, context);
      const [failed, looping] = await Promise.all([listUnits(manager, { state: 'failed' }), crashLoops(manager)]);
      const lines = [listText(failed), ...looping.map(crashLoopText)].filter(Boolean);
      return lines.join('\n') || `No units have failed${among(manager)}.`;
    },
  }),
  defineTool({
    name: 'get_service_logs',
    description:
      "Read or search a systemd service's logs in the journal (journalctl). Use it to find errors, or why it failed.",
    annotations,
    parameters: {
      name,
      lines: { type: 'integer', description: 'How many entries.', default: 50, min: 1, max: 1000 },
      since: optionalText('From this time, such as "1 hour ago", "today" or "2025-01-31 14:00".'),
      until: optionalText('Up to this time.'),
      priority: { type: 'string', description: 'Only this severe or worse.', enum: PRIORITIES, required: false },
      grep: optionalText('Only messages that match this regular expression.'),
      boot: {
        type: 'integer',
        description: '0 for this boot, -1 for the one before.',
        required: false,
        min: -9999,
        max: 0,
      },
      cursor: optionalText('From an earlier result, to read the entries after it.'),
      scope,
    },
    beforeApproval: unitCheck(managerFor),
    async run({ name, scope, ...query }, context) {
      const manager = managerFor(scope, context);
      const unit = await lookUpUnit(manager, name);
      // A unit's log outlives it, so a missing unit is an error only when it has none.
      const mayBeGone = unit.properties.LoadState === 'not-found';
      if (mayBeGone && !(await hasLog(manager, unit))) requireExisting(manager, unit);
      const page = await readLog(manager, unit, query);
      // An empty result would be read as "the service logged no error".
      const isEmptiedByPriority = page.entries.length === 0 && query.priority && !query.cursor;
      if (!isEmptiedByPriority) return pageText(page, query.cursor, maxOutputBytes);
      const wider = await readLog(manager, unit, { ...query, priority: undefined });
      return `${AT_ANY_PRIORITY}\n${pageText(wider, undefined, maxOutputBytes - AT_ANY_PRIORITY.length)}`;
    },
  }),
  defineTool({
    name: 'get_unit_file',
    description: "Show a systemd service's unit file and overrides, to see how it is configured and what it runs.",
    annotations,
    parameters: { name, scope },
    beforeApproval: unitCheck(managerFor),
    run: ({ name, scope }, context) => readUnitFile(managerFor(scope, context), name),
  }),
];
