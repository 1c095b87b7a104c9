import { becomes } from '../../support/waiting.ts';
import { keyOf } from '../atspi/protocol.ts';
import type { Accessibility, Application } from '../atspi/types.ts';
import type { Connection } from '../types.ts';
import { Unsure } from './absent.ts';
import { quote } from './format.ts';
import { applicationNode, childNode, type Node, topNode } from './nodes.ts';
import { isSame, type Known, stale } from './refs.ts';
import { TOP_LEVELS } from './survey.ts';
import { isPopup, listWindows, pairWindows } from './windows.ts';

const BUSY_MS = 5000;
const BUSY_POLL_MS = 100;

/** Waits a little for one that is busy, as it is while it saves or opens a dialog. */
async function applicationOf({ address }: Known, accessibility: Accessibility, signal: AbortSignal) {
  let app: Application | undefined;
  const isAnswered = async () => {
    app = (await accessibility.applications(signal)).find((listed) => listed.address.bus === address.bus);
    return !app || app.responsive;
  };
  await becomes(isAnswered, BUSY_MS, signal, BUSY_POLL_MS);
  return app;
}

/** Finds a known widget where it is now, without its children. */
export async function locate({ accessibility, screen }: Connection, known: Known, signal: AbortSignal): Promise<Node> {
  const gone = () => stale(known.ref, 'its element is gone');
  const app = await applicationOf(known, accessibility, signal);
  const windows = await listWindows(screen, signal);
  if (!app) throw gone();
  const frozen = () => new Unsure(`${quote(app.name)} is not responding. Try again when it does.`);
  if (!app.responsive) throw frozen();

  const [widget, { root }] = await Promise.all([
    accessibility.read(known.address, signal),
    accessibility.tree(app.address, TOP_LEVELS, signal),
  ]);
  if (!root) throw frozen();
  if (!widget) throw gone();
  if (widget.epoch !== known.epoch) throw stale(known.ref, 'the accessibility bus has restarted');
  if (keyOf(known.address) === keyOf(app.address)) return applicationNode(widget, screen.kind);

  const ancestors = (await accessibility.ancestors(known.address, signal)).reverse();
  const keys = [...ancestors, known.address].map(keyOf);
  // Qt puts a dialog below its parent window too, so the innermost top-level widget counts.
  const topIndex = Math.max(-1, ...root.children.map(({ address }) => keys.indexOf(keyOf(address))));
  const top = root.children.find(({ address }) => keyOf(address) === keys[topIndex]);
  if (!top) {
    if (known.home || widget.states.includes('hidden')) throw stale(known.ref, 'its element is in no open window');
    return topNode(widget, applicationNode(root, screen.kind), undefined, true);
  }

  const window = pairWindows(app, root.children, windows).get(top);
  let node = topNode(top, applicationNode(root, screen.kind), window, !window && isPopup(top));
  const steps = [...ancestors, known.address].slice(topIndex + 1).map((step) => accessibility.read(step, signal));
  for (const step of await Promise.all(steps)) {
    if (!step) throw gone();
    node = childNode(step, node);
  }
  if (!isSame(known, node)) throw stale(known.ref, 'its element was replaced, or is now in another window');
  return node;
}
