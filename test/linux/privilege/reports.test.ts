import { expect, test } from 'vitest';
import { ReportReader } from '../../../src/linux/privilege/reports.ts';

const OUTPUT = 'é [ Password: [tag prompt] [tag ready] [tag as';
const STREAM = Buffer.from(`[tag started 10 11]Welcome\nPassword: `);
const AFTER_PASSWORD = Buffer.from(`[tag ready][tag ask 42]${OUTPUT}`);

test.each([1, 2, 7, 1000])('separates reports, complaint and output in chunks of %i bytes', (size) => {
  const [reports, output] = [[], []];
  const reader = new ReportReader(
    'tag',
    'Password: ',
    (report) => reports.push(report),
    (chunk) => output.push(chunk),
  );
  for (const bytes of [STREAM, AFTER_PASSWORD]) {
    for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size));
  }
  reader.end();
  expect(reports).toEqual([
    { kind: 'started', wrapperPid: 10, pid: 11 },
    { kind: 'prompt' },
    { kind: 'ready' },
    { kind: 'ask', asker: 42 },
  ]);
  expect(reader.complaint).toBe('Welcome\n');
  expect(Buffer.concat(output).toString()).toBe(OUTPUT);
});
