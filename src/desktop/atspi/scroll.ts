import { ancestorsOf, parentOf } from './ancestry.ts';
import { isDrawn } from './drawn.ts';
import { askFacts, type Facts, supports } from './facts.ts';
import { CORNER, extentsOf } from './geometry.ts';
import { setValue } from './operate.ts';
import { addressOf, GetChildren, isObject, ScrollTo } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

const ANYWHERE = 6;

async function childrenOf(visit: Visit, parent: Address) {
  const children = ((await visit.ask(parent, GetChildren)) ?? []).filter(isObject);
  const facts = await Promise.all(children.map((child) => askFacts(visit, addressOf(child))));
  return facts.filter((child) => child !== undefined);
}

/** What has the value of a pane's vertical scroll bar, in pixels. GTK 4 puts that inside the bar, and Qt the bar inside a filler. */
async function verticalBarOf(visit: Visit, pane: Address): Promise<Address | undefined> {
  const last = (await childrenOf(visit, pane)).at(-1);
  const parts = last ? [last, ...(await childrenOf(visit, last.address))] : [];
  const bar = parts.some(({ role }) => role === 'scroll bar') && parts.find((part) => supports(part, 'Value'));
  if (!bar) return undefined;
  const box = await extentsOf(visit, bar.address, CORNER);
  return box && box.width > box.height ? undefined : bar.address;
}

/** A GTK 4 list that lies directly in a scroll pane makes only the rows in view. Its scroll bar tells that it has more. */
export async function hasUnmadeRows(visit: Visit, { address, role }: Facts): Promise<boolean> {
  if (visit.toolkit !== 'gtk4' || !/^(list|table|tree table)$/.test(role)) return false;
  const pane = await parentOf(visit, address);
  if (!pane || (await askFacts(visit, pane))?.role !== 'scroll pane') return false;
  const bar = await verticalBarOf(visit, pane);
  return bar !== undefined && isDrawn(visit, bar);
}

/** Moves the nearest scroll bar that can, so that the widget is in the middle of its pane. */
async function moveScrollBar(visit: Visit, address: Address): Promise<boolean> {
  const box = await extentsOf(visit, address, CORNER);
  if (!box) return false;
  for (const above of await ancestorsOf(visit, address)) {
    const role = (await askFacts(visit, above))?.role ?? '';
    // Qt's lists scroll by themselves, and count in rows.
    if (visit.toolkit === 'qt' && /^(list|table|tree)$/.test(role)) return false;
    if (role !== 'scroll pane') continue;
    const [pane, bar] = await Promise.all([extentsOf(visit, above, CORNER), verticalBarOf(visit, above)]);
    const position = bar && (await visit.number(bar, 'Value', 'CurrentValue'));
    if (!pane || !bar || position === undefined) continue;
    const distance = box.y + box.height / 2 - (pane.y + pane.height / 2);
    if (await setValue(visit, bar, position + Math.round(distance))) return true;
  }
  return false;
}

/** GTK 4 and Qt cannot be asked to. */
export async function scrollIntoView(visit: Visit, address: Address): Promise<boolean> {
  if (visit.toolkit !== 'atk') return moveScrollBar(visit, address);
  return (await visit.ask(address, ScrollTo, ANYWHERE)) === true;
}
