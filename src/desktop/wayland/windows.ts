import { messageOf } from '../../support/errors.ts';
import type { Monitor, NativeWindow, Rect } from '../screen.ts';
import type { Session } from './programs.ts';
import { command, query, requireSway } from './sway.ts';
import { watchWindow } from './watch.ts';

const NO_WINDOWS = 'Windows and monitors cannot be listed, focused, moved or closed';
const RESIZE_ROUNDS = 3;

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

const watch = (session: Session, id: string, signal: AbortSignal) =>
  watchWindow(() => listWindows(session, signal), id, signal);

const tell = (session: Session, { id }: NativeWindow, words: string, signal: AbortSignal) =>
  command(session, [`[con_id=${id}] ${words}`], signal);

export async function focusWindow(session: Session, id: string, signal: AbortSignal): Promise<void> {
  await tell(session, await watch(session, id, signal).now(), 'focus', signal);
  await watch(session, id, signal).focused();
}

export async function closeWindow(session: Session, id: string, signal: AbortSignal): Promise<void> {
  // Despite its name, "kill" only asks.
  await tell(session, await watch(session, id, signal).now(), 'kill', signal);
}

/** As on X11, a window that cannot be as large or small as asked stays at its limit. */
function unlessAtLimit(error: unknown): void {
  if (!messageOf(error).includes('Cannot resize any further')) throw error;
}

/** A tiled window is made to float. Changes are relative, as sway's own sizes and positions count the decorations. */
export async function configureWindow(session: Session, id: string, wanted: Partial<Rect>, signal: AbortSignal) {
  const window = await watch(session, id, signal).now();
  const goal = (key: keyof Rect) => Math.round(wanted[key] ?? window.area[key]);
  await tell(session, window, 'floating enable', signal);
  let area = await watch(session, id, signal).restingArea();
  for (let round = 0; round < RESIZE_ROUNDS; round++) {
    const sides = (['width', 'height'] as const).filter((side) => goal(side) !== area[side]);
    if (sides.length === 0) break;
    for (const side of sides) {
      await tell(session, window, `resize grow ${side} ${goal(side) - area[side]} px`, signal).catch(unlessAtLimit);
    }
    area = await watch(session, id, signal).restingArea();
  }
  await tell(session, window, `move right ${goal('x') - area.x} px, move down ${goal('y') - area.y} px`, signal);
}
