// A browser's date or time is a row of parts, in an order that depends on the locale. Text for the whole would land
// anywhere, so the value is given in ISO form, and each part is filled by its name.
import { UserError } from '../../support/errors.ts';
import type { Element } from '../types.ts';
import { quote } from '../view/format.ts';
import { fold } from '../view/windows.ts';
import { focusElement } from './focus.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';
import { setValue } from './values.ts';

/** The year and month go first, since they decide how many days there are. */
const UNITS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'dayPeriod'] as const;
const DATE = /^(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?/;
const TIME = /^(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?$/;
const KEY_MS = 3000;

type Unit = (typeof UNITS)[number];
type Moment = Partial<Record<Unit, string>>;

function isRealDate({ year, month, day = '01' }: Moment): boolean {
  const written = `${year}-${month}-${day}`;
  return new Date(written).toJSON()?.startsWith(written) ?? false;
}

/** Reads 2027-03-04, 14:30, or both with a T or a space between. */
function parseMoment(text: string): Moment | undefined {
  const date = DATE.exec(text);
  if (date && !isRealDate({ ...date.groups })) return undefined;
  const rest = date ? text.slice(date[0].length).replace(/^[T ]/, '') : text;
  const time = TIME.exec(rest);
  return time || (date && !rest)
    ? { second: time ? '0' : undefined, ...date?.groups, ...withoutGaps(time?.groups) }
    : undefined;
}

const withoutGaps = (groups: Moment = {}): Moment =>
  Object.fromEntries(Object.entries(groups).filter(([, text]) => text));

/** A part's name starts with that of its unit, in English or in the desktop's language. */
function unitOf({ widget }: Element, { env }: Turn): Unit | undefined {
  const [language = 'en'] = /^[a-z]{2,3}(?![a-z])/.exec(env.LANGUAGE || env.LC_ALL || env.LANG || '') ?? [];
  const namings = ['en', language].map((locale) => new Intl.DisplayNames(locale, { type: 'dateTimeField' }));
  return UNITS.find((unit) => namings.some((names) => fold(widget.name).startsWith(fold(names.of(unit) ?? unit))));
}

/** The parts of a date or a time. None for any other field. */
export async function partsOf(field: Element, { view, signal }: Turn): Promise<Element[]> {
  if (!/^(date editor|panel)$/.test(field.widget.role)) return [];
  const parts = (await view.within({ ref: field.ref }, signal)).filter(({ widget }) =>
    /^(spin button|entry)$/.test(widget.role),
  );
  return parts.filter(({ widget }) => widget.role === 'spin button').length < 2 ? [] : parts;
}

async function setDayPeriod(part: Element, period: 'AM' | 'PM', turn: Turn): Promise<void> {
  const isSet = async () => {
    const now = await turn.accessibility.read(part.widget.address, turn.signal);
    // A part that has no text counts the halves of the day from 1.
    return now?.text ? fold(now.text)[0] === fold(period)[0] : now?.value === (period === 'AM' ? 1 : 2);
  };
  if (await isSet()) return;
  await focusElement(part, turn);
  await turn.screen.typeText(fold(period).charAt(0), turn);
  if (await comesTrue(isSet, KEY_MS, turn.signal)) return;
  throw new UserError(`${labelOf(part)} did not take ${period}. Click it, and use the arrow keys.`);
}

export async function fillParts(field: Element, parts: readonly Element[], value: string, turn: Turn): Promise<void> {
  const byUnit = new Map(parts.map((part) => [unitOf(part, turn), part]));
  if (byUnit.has(undefined)) {
    const names = parts.map(({ widget }) => quote(widget.name)).join(', ');
    throw new UserError(`${labelOf(field)} has the parts ${names}. Fill each by its own label or ref.`);
  }
  const moment = parseMoment(value.trim());
  const isGivenAsNeeded = (unit: Unit) =>
    unit === 'dayPeriod' ||
    byUnit.has(unit) === (moment?.[unit] !== undefined) ||
    (unit === 'second' && !Number(moment?.second));
  if (!moment || !UNITS.every(isGivenAsNeeded)) {
    const date = byUnit.has('year') && (byUnit.has('day') ? '2027-03-04' : '2027-03');
    const example = [date, byUnit.has('hour') && '14:30'].filter(Boolean).join(' ');
    throw new UserError(
      `${labelOf(field)} does not take ${quote(value)}. Give a real date or time in the form ${example}.`,
    );
  }
  const hour = Number(moment.hour);
  if (byUnit.has('dayPeriod')) moment.hour = String(hour % 12 || 12);
  for (const unit of UNITS) {
    const part = byUnit.get(unit);
    if (part && unit === 'dayPeriod') await setDayPeriod(part, hour < 12 ? 'AM' : 'PM', turn);
    else if (part) await setValue(part.ref, moment[unit] ?? '', turn);
  }
}
