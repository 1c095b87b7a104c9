import { type Children, childrenOf } from './children.ts';
import { isOpenGtk2Menu } from './choices.ts';
import { coverBelow, coverOf } from './covered.ts';
import { askCache, askFacts, type Cache, type Facts, NO_CACHE } from './facts.ts';
import { originOf } from './geometry.ts';
import { keyOf, ROOT_PATH } from './protocol.ts';
import { PASSWORD } from './roles.ts';
import { hasUnmadeRows } from './scroll.ts';
import { corrected, type Setting, settingOf } from './setting.ts';
import { isOffscreen, isShown, scrollsBelow } from './states.ts';
import { renewed } from './tables.ts';
import type { Address, Tree, TreeLimits } from './types.ts';
import type { Visit } from './visit.ts';
import { type Branch, describe } from './widget.ts';

/** Widgets asked about at once, which bounds what an application that freezes is left with. */
const BATCH = 512;
/** Hidden widgets cost calls too, so they have a bound of their own. */
const MAX_HIDDEN = 10_000;
/** The cache covers the whole application, with every closed menu. It pays only when this many widgets wait at once. */
const MIN_CACHED = 1000;

interface Place {
  readonly address: Address;
  readonly depth: number;
  readonly setting: Setting;
  readonly parent?: Branch;
}

/** Breadth first, so that a cut loses detail and not whole windows. `root` is a sound tree at every moment. */
export class Walk {
  root: Branch | undefined;
  cut: Tree['cut'];
  readonly vanished: string[] = [];
  readonly #queue: Place[] = [];
  readonly #seen = new Set<string>();
  #room: number;

  constructor(private readonly limits: Omit<TreeLimits, 'deadlineMs'>) {
    this.#room = limits.maxNodes;
  }

  async run(visit: Visit, root: Address): Promise<void> {
    const address = await renewed(visit, root);
    this.#enqueue({ address, depth: 0, setting: await settingOf(visit, address) });
    let cache = NO_CACHE;
    while (this.#queue.length > 0) {
      if (cache === NO_CACHE && this.#queue.length > MIN_CACHED) cache = await askCache(visit);
      const admitted = await this.#admit(visit, cache, this.#queue.splice(0, BATCH));
      const grown = await Promise.all(admitted.map(([place, facts]) => this.#grow(visit, place, facts)));
      for (const { place, widget, children, setting: below } of grown) {
        if (place.parent) place.parent.children.push(widget);
        else this.root = widget;
        for (const child of children) {
          this.#enqueue({ address: child, depth: place.depth + 1, setting: below, parent: widget });
        }
      }
    }
  }

  #enqueue(place: Place): void {
    const key = keyOf(place.address);
    if (this.#seen.has(key)) return;
    if (this.#seen.size >= this.limits.maxNodes + MAX_HIDDEN) {
      this.cut = 'nodes';
      return;
    }
    this.#seen.add(key);
    this.#queue.push(place);
  }

  async #admit(visit: Visit, cache: Cache, places: readonly Place[]): Promise<[Place, Facts][]> {
    const said = await Promise.all(places.map(({ address }) => cache(address) ?? askFacts(visit, address)));
    const found = await Promise.all(places.map(({ setting }, index) => corrected(visit, said[index], setting)));
    const admitted: [Place, Facts][] = [];
    for (const [index, place] of places.entries()) {
      const facts = found[index];
      if (!facts && place.parent) this.vanished.push(keyOf(place.address));
      if (!facts || !this.#isWanted(visit, place, facts)) continue;
      if (this.#room <= 0) {
        this.cut = 'nodes';
        this.#queue.length = 0;
        break;
      }
      this.#room--;
      admitted.push([place, facts]);
    }
    return admitted;
  }

  /** Notes on its parent that a widget was left out for being off screen. */
  #isWanted({ toolkit }: Visit, { parent, setting }: Place, { stateWords, role }: Facts): boolean {
    if (!parent || this.limits.includeHidden || isShown(stateWords, toolkit)) return true;
    if (!setting.inScroller || !isOffscreen(stateWords, role, toolkit)) return false;
    if (this.limits.includeOffscreen || parent.states.includes('offscreen')) return true;
    parent.hasOffscreen = true;
    return false;
  }

  async #grow(visit: Visit, place: Place, facts: Facts) {
    const isApplication = place.address.path === ROOT_PATH;
    const origin = place.setting.origin ?? (isApplication ? undefined : await originOf(visit, place.address));
    const isWindow = facts.role === 'frame' && place.setting.origin === undefined && place.depth < this.limits.maxDepth;
    const cover = isWindow ? await coverOf(visit, place.address, facts.stateWords) : place.setting.cover;
    const isUnplaced = this.limits.skipLeafExtents && facts.childCount === 0 && place.setting.origin !== undefined;
    const [widget, { addresses: children, hasOffscreen, grid }, isPartial] = await Promise.all([
      describe(visit, facts, { ...place.setting, origin: isUnplaced ? undefined : origin }, this.limits.wholeText),
      this.#children(visit, place, facts),
      hasUnmadeRows(visit, facts),
    ]);
    if (isPartial) widget.hasUnmadeRows = true;
    if (hasOffscreen) widget.hasOffscreen = true;
    if (grid) widget.grid = grid;
    const setting: Setting = {
      origin,
      inPassword: place.setting.inPassword || widget.role === PASSWORD,
      inDisabled: widget.states.includes('disabled'),
      inScroller: scrollsBelow(widget.role, place.setting.inScroller),
      inTextDocument: place.setting.inTextDocument || widget.role === 'document text',
      isAlone: children.length === 1 && /^(panel|filler|grouping)$/.test(widget.role),
      inOpenGtk2Menu: await isOpenGtk2Menu(visit, place.address, widget.role),
      cover: coverBelow(widget.role, cover),
    };
    return { place, widget, children, setting };
  }

  async #children(visit: Visit, place: Place, facts: Facts): Promise<Children> {
    if (facts.childCount === 0) return { addresses: [] };
    if (place.depth >= this.limits.maxDepth) {
      this.cut ??= 'depth';
      return { addresses: [] };
    }
    const children = await childrenOf(visit, facts, this.#room, this.limits);
    if (children.isCut) this.cut = 'nodes';
    return children;
  }
}
