// Nothing moves under the pointer or the focus. Where an update makes the page grow or shrink above them, the page is
// shifted back by as much. A finger is not seen before it lands, so a button that has moved takes no press for a moment.
import { all } from './dom.ts';

const HOLD_MS = 600;
const CONTROLS = 'a, button, input, summary, .output';
const BUTTONS = 'main [method=post] button';

let pointer: { x: number; y: number } | undefined;
addEventListener('pointermove', ({ pointerType, x, y }) => {
  pointer = pointerType === 'touch' ? undefined : { x, y };
});
document.documentElement.addEventListener('pointerleave', () => {
  pointer = undefined;
});

export function holdBriefly(button: Element): void {
  button.animate({ pointerEvents: ['none', 'none'] }, HOLD_MS);
}

const topOf = (element: Element) => element.getBoundingClientRect().top;

function isInSight(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

/** What the reader is at, the likeliest first. */
function anchors(): Element[] {
  // After a page has loaded under a pointer at rest, only `:hover` knows where that is.
  const pointed = pointer ? document.elementFromPoint(pointer.x, pointer.y) : all(':hover').at(-1);
  const control = pointed?.closest(CONTROLS);
  const read = scrollY > 0 ? document.elementFromPoint(innerWidth / 2, innerHeight / 2) : undefined;
  const candidates = [control, document.activeElement, pointed, ...all(BUTTONS), read];
  const isInContent = (element: Element) => element.matches('#content *') || element === control;
  return candidates.filter((element): element is Element => !!element && isInContent(element) && isInSight(element));
}

/** Scrolling cannot go past the page's ends or by a part of a pixel, so room is added where it falls short. */
function putBack(anchor: Element, top: number): void {
  const offset = () => topOf(anchor) - top;
  const main = anchor.closest('main');
  if (!main || offset() === 0) return;
  main.style.marginTop = '';
  const wanted = Math.max(0, Math.ceil(scrollY + offset()));
  document.body.style.minHeight = `${wanted + innerHeight}px`;
  scrollTo(scrollX, wanted);
  main.style.marginTop = `${-offset()}px`;
}

export function steadily(update: () => void): void {
  const held = anchors().map((anchor) => ({ anchor, top: topOf(anchor) }));
  const offered = () => all(`${BUTTONS}:not([aria-disabled])`);
  const places = new Map(offered().map((button) => [button, topOf(button)]));
  update();
  const first = held.find(({ anchor }) => anchor.isConnected && anchor.getClientRects().length > 0);
  if (first) putBack(first.anchor, first.top);
  for (const button of offered()) {
    const hasStayed = Math.abs(topOf(button) - (places.get(button) ?? Number.NaN)) < 1;
    if (!hasStayed) holdBriefly(button);
  }
}
