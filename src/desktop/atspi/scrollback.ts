// A terminal tells accessibility only of the rows in view. The earlier ones are read by moving the scroll bar beside it,
// whose value counts rows, a screen at a time. The bar is then put back.
import { parentOf } from './ancestry.ts';
import { askFacts } from './facts.ts';
import { writeValue } from './operate.ts';
import { addressOf, GetChildren, GetStringAtOffset, GetText, isObject, LINE } from './protocol.ts';
import { MAX_TEXT } from './text.ts';
import type { Address, Scrollback } from './types.ts';
import type { Visit } from './visit.ts';

/** Leaves time to put the bar back before the call's own deadline. */
const READING_MS = 3000;
const MAX_ROWS = 500;

async function scrollBarOf(visit: Visit, terminal: Address) {
  const parent = await parentOf(visit, terminal);
  const beside = (parent && (await visit.ask(parent, GetChildren))) ?? [];
  const bars = [];
  for (const address of beside.filter(isObject).map(addressOf)) {
    if ((await askFacts(visit, address))?.role !== 'scroll bar') continue;
    const names = ['MinimumValue', 'MaximumValue', 'CurrentValue'];
    const [top = 0, bottom = 0, now = 0] = await Promise.all(names.map((name) => visit.number(address, 'Value', name)));
    bars.push({ address, top, bottom, now });
  }
  return bars.find(({ top, bottom }) => bottom > top) ?? bars[0];
}

/** The rows in view. A long line takes several. */
async function rowsInView(visit: Visit, terminal: Address): Promise<string[]> {
  const length = (await visit.number(terminal, 'Text', 'CharacterCount')) ?? 0;
  const rows: string[] = [];
  for (let offset = 0; offset < length && rows.length < MAX_ROWS; ) {
    const [row = '', , end = 0] = (await visit.askAll(terminal, GetStringAtOffset, offset, LINE)) ?? [];
    if (end <= offset) break;
    rows.push(row);
    offset = end;
  }
  return rows;
}

export async function readScrollback(visit: Visit, terminal: Address): Promise<Scrollback> {
  const inView = async () => (await visit.ask(terminal, GetText, 0, -1)) ?? '';
  const bar = await scrollBarOf(visit, terminal);
  if (!bar || bar.bottom === bar.top) return { text: await inView(), isWhole: bar !== undefined };
  const deadline = performance.now() + READING_MS;
  try {
    await writeValue(visit, bar.address, bar.top);
    const topRows = await rowsInView(visit, terminal);
    let text = '';
    for (let row = bar.bottom; row > bar.top; row -= topRows.length) {
      await writeValue(visit, bar.address, row);
      text = (await inView()) + text;
      const rowsAbove = row - bar.top;
      if (rowsAbove <= topRows.length) return { text: topRows.slice(0, rowsAbove).join('') + text, isWhole: true };
      if (topRows.length === 0 || text.length > MAX_TEXT || performance.now() > deadline) break;
    }
    return { text, isWhole: false };
  } finally {
    // At the bottom a terminal follows its output, which may have grown meanwhile.
    await writeValue(visit, bar.address, bar.now === bar.bottom ? Number.MAX_SAFE_INTEGER : bar.now);
  }
}
