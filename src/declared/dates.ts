// `type: date`. Date.parse is no help: it takes "03/04/2027" for March, and "30 February" for a day.

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MIDNIGHT = /[T ]00:00(:00(\.0+)?)?Z?$/;

type Reading = readonly [year: string, month: string, day: string];

function monthNamed(name: string): string {
  return String(name.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(name)) + 1);
}

/** Each way in which the text may be meant. */
function readingsOf(text: string): Reading[] {
  const [, ...packed] = /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? [];
  const fields = packed.length > 0 ? packed : text.replace(/(?<=\d)(st|nd|rd|th)\b/, '').split(/[-/., ]+/);
  const [first = '', second = '', third = ''] = fields;
  if (fields.length !== 3) return [];
  const isName = (field: string) => /^[a-z]+$/.test(field);
  if (/^\d{4}$/.test(first)) return [[first, isName(second) ? monthNamed(second) : second, third]];
  if (isName(first)) return [[third, monthNamed(first), second]];
  if (isName(second)) return [[third, monthNamed(second), first]];
  return [
    [third, second, first],
    [third, first, second],
  ];
}

function isInCalendar(day: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(day) && new Date(day).toJSON()?.startsWith(day) === true;
}

/** The day as `2027-03-01`, if the text can mean only one. */
export function dayOf(text: string): string | undefined {
  const days = readingsOf(text.trim().replace(MIDNIGHT, '').toLowerCase())
    .map(([year, month, day]) => `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`)
    .filter(isInCalendar);
  return new Set(days).size === 1 ? days[0] : undefined;
}
