export type Properties = Readonly<Record<string, string | undefined>>;

export interface LogEntry {
  readonly cursor: string;
  readonly time: Date;
  readonly priority?: number;
  readonly source: string;
  readonly message: string;
}

/** The output of `systemctl show`: one block of `Key=value` lines a unit. */
export function parseProperties(text: string): Properties[] {
  const pair = (line: string) => [line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1)];
  return text
    .split('\n\n')
    .map((block) => block.split('\n').filter((line) => line.includes('=')))
    .filter((lines) => lines.length > 0)
    .map((lines) => Object.fromEntries(lines.map(pair)));
}

/** A list of unit names, in which systemctl quotes those that hold a backslash. */
export function parseNames(value = ''): string[] {
  const unquote = (word: string) => (word.startsWith('"') ? word.slice(1, -1).replace(/\\(.)/g, '$1') : word);
  return value.split(' ').filter(Boolean).map(unquote);
}

/** A counter that is not kept reads "[not set]", or the largest 64-bit number. */
export function parseCount(value = ''): number | undefined {
  return /^\d+$/.test(value) && value !== '18446744073709551615' ? Number(value) : undefined;
}

/** A time as systemctl prints it under TZ=UTC. */
export function parseTime(value = ''): Date | undefined {
  const match = /(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC$/.exec(value);
  return match ? new Date(`${match[1]}T${match[2]}Z`) : undefined;
}

/** journalctl gives a field as text, as bytes when it is not printable, or as a list of those when it is repeated. */
function fieldText(value: unknown): string {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : '';
  return typeof value[0] === 'number' ? Buffer.from(value).toString() : value.map(fieldText).join('\n');
}

function parseEntry(line: string): LogEntry | undefined {
  try {
    const fields: Record<string, unknown> = JSON.parse(line);
    const microseconds = parseCount(fieldText(fields.__REALTIME_TIMESTAMP));
    if (microseconds === undefined) return undefined;
    return {
      cursor: fieldText(fields.__CURSOR),
      time: new Date(microseconds / 1000),
      priority: parseCount(fieldText(fields.PRIORITY)),
      source: fieldText(fields.SYSLOG_IDENTIFIER ?? fields._COMM),
      message: fieldText(fields.MESSAGE),
    };
  } catch {
    return undefined;
  }
}

/** The output of `journalctl --output=json`, up to where it was cut, so that the entries have no gap. */
export function parseJournal(text: string): LogEntry[] {
  const entries: LogEntry[] = [];
  for (const line of text.split('\n')) {
    const entry = parseEntry(line);
    if (!entry) break;
    entries.push(entry);
  }
  return entries;
}
