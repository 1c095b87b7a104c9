import { expect, test } from 'vitest';
import { parseTime } from '../../src/audit/history-query.ts';

const now = new Date(2026, 2, 1, 10, 30);

test.each([
  ['today', new Date(2026, 2, 1)],
  [' Yesterday ', new Date(2026, 1, 28)],
  ['2h', new Date(2026, 2, 1, 8, 30)],
  ['45 minutes ago', new Date(2026, 2, 1, 9, 45)],
  ['999999w', new Date(0)],
  ['2026-01-31', new Date(2026, 0, 31)],
  ['2026-01-31 09:05', new Date(2026, 0, 31, 9, 5)],
  ['2026-01-31T09:05:01+02:00', new Date('2026-01-31T07:05:01Z')],
  ['2026-01-31T09:05:01.250Z', new Date('2026-01-31T09:05:01.250Z')],
])('%j is a time', (text, time) => {
  expect(parseTime('since', text, now)).toEqual(time);
});

test.each(['2', '2 months', '2026-02-30', '2026-13-01', '2026-01-31 25:00', '01/02/2026'])('%j is refused', (text) => {
  expect(() => parseTime('since', text, now)).toThrow('Write today, yesterday, a span');
});
