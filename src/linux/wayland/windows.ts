import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { Monitor, NativeWindow, Rect } from '../screen.ts';
import type { Session } from './programs.ts';
import { command, query, requireSway } from './sway.ts';

export const NO_WINDOWS = 'Windows and monitors cannot be listed, focused, moved or closed';
const SETTLE_TRIES = 40;
const SETTLE_MS = 25;

interface TreeNode {
  readonly id: number;
  readonly name: string | null;
  readonly pid?: number;
  readonly app_id?: string | null;
  readonly window_properties?: { readonly class?: string };
  /** Only windows have it. */
  readonly visible?: boolean;
  readonly focused: boolean;
  readonly rect: Rect;
  /** Relative to `rect`. */
  readonly window_rect: Rect;
  readonly nodes: readonly TreeNode[];
  readonly floating_nodes: readonly TreeNode[];
}

function windowsIn(node: TreeNode): NativeWindow[] {
  if (node.visible === undefined) return [...node.nodes, ...node.floating_nodes].flatMap(windowsIn);
  const { rect, window_rect: inner } = node;
  return [
    {
      id: String(node.id),
      title: node.name ?? '',
      app: node.app_id ?? node.window_properties?.class ?? '',
      pid: node.pid,
      area: { x: rect.x + inner.x, y: rect.y + inner.y, width: inner.width, height: inner.height },
      focused: node.focused,
      // On another workspace, behind a tab or in the scratchpad.
      minimized: !node.visible,
    },
  ];
}

export async function listWindows(session: Session, signal: AbortSignal): Promise<NativeWindow[]> {
  requireSway(session, NO_WINDOWS);
  return windowsIn(await query<TreeNode>(session, 'get_tree', signal));
}

export async function listMonitors(session: Session, signal: AbortSignal): Promise<Monitor[]> {
  requireSway(session, NO_WINDOWS);
  const outputs = await query<{ name: string; active: boolean; rect: Rect }[]>(session, 'get_outputs', signal);
  return outputs.filter(({ active }) => active).map(({ name, rect }) => ({ name, ...rect }));
}

export function boundsOf(areas: readonly Rect[]): Rect {
  if (areas.length === 0) throw new UserError('The desktop has no active monitor. Turn one on.');
  const x = Math.min(...areas.map((area) => area.x));
  const y = Math.min(...areas.map((area) => area.y));
  const right = Math.max(...areas.map((area) => area.x + area.width));
  const bottom = Math.max(...areas.map((area) => area.y + area.height));
  return { x, y, width: right - x, height: bottom - y };
}

async function windowWith(session: Session, id: string, signal: AbortSignal): Promise<NativeWindow> {
  const window = (await listWindows(session, signal)).find((known) => known.id === id);
  if (!window) throw new UserError(`There is no window ${JSON.stringify(id)}. List the windows with desktop_status.`);
  return window;
}

/** The window once it fits, or as it is when the wait ends. */
async function settled(session: Session, id: string, fits: (window: NativeWindow) => boolean, signal: AbortSignal) {
  for (let tries = 1; ; tries++) {
    const window = await windowWith(session, id, signal);
    if (fits(window) || tries === SETTLE_TRIES) return window;
    await sleep(SETTLE_MS, undefined, { signal });
  }
}

const tell = (session: Session, { id }: NativeWindow, words: string, signal: AbortSignal) =>
  command(session, [`[con_id=${id}] ${words}`], signal);

export async function focusWindow(session: Session, id: string, signal: AbortSignal): Promise<void> {
  await tell(session, await windowWith(session, id, signal), 'focus', signal);
  if ((await settled(session, id, ({ focused }) => focused, signal)).focused) return;
  throw new UserError(`Window ${id} did not take the focus. The screen may be locked, or another window full-screen.`);
}

export async function closeWindow(session: Session, id: string, signal: AbortSignal): Promise<void> {
  // Despite its name, "kill" only asks.
  await tell(session, await windowWith(session, id, signal), 'kill', signal);
}

/** A tiled window is made to float. Changes are relative, as sway's own sizes and positions count the decorations. */
export async function configureWindow(session: Session, id: string, wanted: Partial<Rect>, signal: AbortSignal) {
  const before = await windowWith(session, id, signal);
  await tell(session, before, 'floating enable', signal);
  const goal = (key: keyof Rect) => Math.round(wanted[key] ?? before.area[key]);
  for (const side of ['width', 'height'] as const) {
    const change = goal(side) - (await windowWith(session, id, signal)).area[side];
    if (change === 0) continue;
    await tell(session, before, `resize ${change > 0 ? 'grow' : 'shrink'} ${side} ${Math.abs(change)} px`, signal);
  }
  const { area } = await windowWith(session, id, signal);
  await tell(session, before, `move right ${goal('x') - area.x} px, move down ${goal('y') - area.y} px`, signal);
}
