import { UserError } from '../../support/errors.ts';
import { keyOf } from '../atspi/protocol.ts';
import type { Accessibility, Address, Application, Widget } from '../atspi/types.ts';
import type { NativeWindow } from '../screen.ts';
import { contains } from '../view/geometry.ts';
import { isPopup } from '../view/windows.ts';
import { WindowIds } from '../wayland/window-ids.ts';
import type { GnomeMonitor } from './monitors.ts';
import { clientArea, pair, type Surface } from './places.ts';

const SHELL = 'gnome-shell';
const LIMITS = { maxDepth: 1, maxNodes: 500, deadlineMs: 3000 };
/** From the shell's application, each the first child of the one before. */
const WAY_TO_WINDOWS = ['stage', 'interface', 'windows'];

/** GNOME gives its list of windows only to its own portal, so this one is put together from accessibility. */
export class GnomeWindows {
  readonly #ids = new WindowIds();
  /** The key of each window's surface, learnt while it had the focus. */
  #known = new Map<string, string | undefined>();
  /** By application, its top-level widgets when it last answered. */
  #lastTops = new Map<string, readonly Widget[]>();
  #group: Address | undefined;

  constructor(private readonly accessibility: Accessibility) {}

  /** Bottom to top. */
  async list(monitors: readonly GnomeMonitor[], signal: AbortSignal): Promise<NativeWindow[]> {
    const applications = await this.accessibility.applications(signal);
    const others = applications.filter(({ name }) => name !== SHELL);
    for (const bus of this.#lastTops.keys()) {
      if (!others.some(({ address }) => address.bus === bus)) this.#lastTops.delete(bus);
    }
    const [surfaces, ...claimed] = await Promise.all([
      this.#surfaces(applications, monitors, signal),
      ...others.map((app) => this.#claimsOf(app, signal)),
    ]);
    const claims = claimed.flat();
    const pairs = pair(claims, surfaces);
    this.#known = new Map(claims.map((claim) => [claim.id, claim.focused ? pairs.get(claim)?.key : claim.known]));
    return [...pairs]
      .sort(([, a], [, b]) => surfaces.indexOf(a) - surfaces.indexOf(b))
      .map(([claim, surface]) => {
        const { id, title, app, pid, focused } = claim;
        return { id, title, app, pid, focused, area: clientArea(claim, surface), minimized: !surface.isShown };
      });
  }

  async #children(address: Address, signal: AbortSignal): Promise<readonly Widget[]> {
    return (await this.accessibility.tree(address, { ...LIMITS, includeHidden: true }, signal)).root?.children ?? [];
  }

  /** A busy application's windows have not closed. Whether one of them still has the focus is unknown. */
  async #topsOf({ address, responsive }: Application, signal: AbortSignal): Promise<readonly Widget[]> {
    const root = responsive ? (await this.accessibility.tree(address, LIMITS, signal)).root : undefined;
    if (root) this.#lastTops.set(address.bus, root.children);
    const asInactive = (top: Widget) => ({ ...top, states: top.states.filter((state) => state !== 'active') });
    return root?.children ?? this.#lastTops.get(address.bus)?.map(asInactive) ?? [];
  }

  async #claimsOf(application: Application, signal: AbortSignal) {
    const { name: app, pid } = application;
    const tops = await this.#topsOf(application, signal);
    return tops.flatMap((top) => {
      const { extents, states, name: title } = top;
      if (!extents || isPopup(top)) return [];
      const id = this.#ids.of(`${top.epoch} ${keyOf(top.address)}`);
      return [{ id, title, app, pid, extents, states, focused: states.includes('active'), known: this.#known.get(id) }];
    });
  }

  async #surfaces(applications: readonly Application[], monitors: readonly GnomeMonitor[], signal: AbortSignal) {
    const shell = applications.find(({ name }) => name === SHELL)?.address;
    if (shell?.bus !== this.#group?.bus) this.#group = shell && (await this.#findGroup(shell, signal));
    const [background, ...actors] = this.#group ? await this.#children(this.#group, signal) : [];
    if (!background) {
      throw new UserError(
        'Windows cannot be listed: GNOME Shell does not answer through accessibility. Check that at-spi2-core is ' +
          'installed and NO_AT_BRIDGE is not set, and log in again.',
      );
    }
    return actors.flatMap(({ address, extents: area, states }): Surface[] => {
      if (!area) return [];
      const middle = { x: area.x + area.width / 2, y: area.y + area.height / 2 };
      const scale = monitors.find((monitor) => contains(monitor, middle))?.scale ?? 1;
      return [{ key: keyOf(address), area, scale, isShown: !states.includes('hidden') }];
    });
  }

  async #findGroup(shell: Address, signal: AbortSignal): Promise<Address | undefined> {
    let address: Address | undefined = shell;
    for (const _ of WAY_TO_WINDOWS) address &&= (await this.#children(address, signal))[0]?.address;
    return address;
  }
}
