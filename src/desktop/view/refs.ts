import { UserError } from '../../support/errors.ts';
import { keyOf } from '../atspi/protocol.ts';
import type { Address } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { Absent } from './absent.ts';
import { describeWidget, quote } from './format.ts';
import { areaOf, idOf, type Node } from './nodes.ts';

const MAX_REFS = 20_000;
const NEXT_STEP = 'Get a fresh ref from desktop_snapshot or desktop_find.';

export interface Known {
  readonly ref: string;
  readonly address: Address;
  readonly epoch: number;
  readonly role: string;
  /** Its top-level widget. Absent in a popup, which toolkits hang now under one, now under another. */
  readonly home?: string;
}

const homeOf = ({ top, inPopup }: Node) => (top && !inPopup ? keyOf(top) : undefined);

/** Whether the widget at a known address is still the one that got the ref. */
export function isSame(known: Known, node: Node): boolean {
  const home = homeOf(node);
  return known.role === node.widget.role && (!known.home || !home || known.home === home);
}

export const stale = (ref: string, why: string): Absent => new Absent(`${ref} is stale: ${why}. ${NEXT_STEP}`);

/** One caller's names for widgets. A number is never used twice. */
export class Refs {
  #count = 0;
  /** Least recently shown first. */
  readonly #byId = new Map<string, Known>();
  readonly #byRef = new Map<string, Known>();

  of(node: Node): string {
    const { address, epoch, role } = node.widget;
    const key = idOf(node.widget);
    let known = this.#byId.get(key);
    if (!known || !isSame(known, node)) {
      if (known) this.#byRef.delete(known.ref);
      known = { ref: `ref_${++this.#count}`, address, epoch, role, home: homeOf(node) };
      this.#byRef.set(known.ref, known);
    }
    this.#byId.delete(key);
    this.#byId.set(key, known);
    if (this.#byId.size > MAX_REFS) this.#forgetOldest();
    return known.ref;
  }

  lookUp(ref: string): Known {
    const known = this.#byRef.get(ref);
    if (known) return known;
    const number = Number(/^ref_([1-9]\d*)$/.exec(ref)?.[1]);
    if (number <= this.#count) throw stale(ref, 'it is too old, or its element was replaced');
    throw new UserError(`Unknown ref ${quote(ref)}. ${NEXT_STEP}`);
  }

  line(node: Node): string {
    return `${this.of(node)}: ${describeWidget(node.widget)}`;
  }

  /** How the line of the widget with this ID began, if it was ever shown. */
  prefixAt(key: string): string {
    const known = this.#byId.get(key);
    return known ? `${known.ref}: ` : '';
  }

  element(node: Node): Element {
    return { ref: this.of(node), widget: node.widget, window: node.window, area: areaOf(node) };
  }

  #forgetOldest(): void {
    for (const [key, { ref }] of this.#byId) {
      if (this.#byId.size <= MAX_REFS * 0.9) return;
      this.#byId.delete(key);
      this.#byRef.delete(ref);
    }
  }
}
