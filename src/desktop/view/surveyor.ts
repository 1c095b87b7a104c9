import { UserError } from '../../support/errors.ts';
import { accessibilityAdvice } from '../accessibility-env.ts';
import type { Address, Application, Tree, TreeLimits, Widget } from '../atspi/types.ts';
import type { NativeWindow } from '../screen.ts';
import type { Connection } from '../types.ts';
import { Absent, orRefusal, Unsure } from './absent.ts';
import { describeWindow, quote } from './format.ts';
import { applicationNode, asHidden, isHidden, type Node, topNode } from './nodes.ts';
import { Survey, TOP_LEVELS, WHOLE } from './survey.ts';
import { isDialog, isPopup, listWindows, named, noSuchWindow, pairWindows } from './windows.ts';

/** Reads applications, windows or subtrees into a Survey. Each is used once. */
export class Surveyor {
  readonly #survey = new Survey();
  readonly #limits: TreeLimits;

  constructor(
    private readonly connection: Connection,
    limits: Partial<TreeLimits>,
    private readonly signal: AbortSignal,
  ) {
    this.#limits = { ...WHOLE, ...limits };
  }

  async subtree(node: Node): Promise<Survey> {
    const { root, cut } = await this.#tree(node.widget.address);
    const widget = root && isHidden(node.widget) ? asHidden(root) : (root ?? node.widget);
    this.#survey.add({ ...node, widget, shown: widget });
    this.#survey.markCut(widget.name, cut);
    this.#survey.windows = node.window ? [node.window] : [];
    return this.#survey;
  }

  async everything(): Promise<Survey> {
    const [apps, windows] = await this.#lists();
    await this.#readApplications(apps, windows);
    return this.#finish(windows, apps);
  }

  /** By its accessible name, or else by the class or title of its windows. */
  async application(name: string): Promise<Survey> {
    const [apps, windows] = await this.#lists();
    const fitting = named(apps, name, (app) => [app.name]);
    const chosen = named(windows, name, ({ app, title }) => [app, title]);
    // A service with no window may happen to have the name.
    const hasWindows = windows.some((window) => fitting.some(owns(window)));
    if (fitting.length > 0 && (hasWindows || chosen.length === 0)) return this.#narrowTo(fitting, windows);
    if (chosen.length > 0) return this.#readWindows(await this.#withDialogs(chosen, apps, windows), apps, windows);
    const titled = windows.length === 0 ? await this.#withTitle(apps, name) : [];
    if (titled.length > 0) return this.#narrowTo(titled, windows);
    const names = new Set([...apps.map((app) => app.name), ...windows.map(({ app }) => app)].filter(Boolean));
    const running = [...names].slice(0, 40).map(quote).join(', ') || 'none';
    const next = this.#survey.gaps[0] ?? 'Start one with desktop_launch.';
    const Miss = apps.every(({ responsive }) => responsive) && this.#survey.gaps.length === 0 ? Absent : Unsure;
    throw new Miss(`No application fits ${quote(name)}. Running: ${running}. ${next}`);
  }

  async applicationAt({ bus }: Address): Promise<Survey> {
    const [apps, windows] = await this.#lists();
    return this.#narrowTo(
      apps.filter(({ address }) => address.bus === bus),
      windows,
    );
  }

  async windows(ids: readonly string[]): Promise<Survey> {
    const [apps, windows] = await this.#lists();
    const chosen = windows.filter(({ id }) => ids.includes(id));
    if (chosen.length === 0) throw noSuchWindow(ids.join(', '), windows);
    return this.#readWindows(chosen, apps, windows);
  }

  async #lists(): Promise<[Application[], NativeWindow[]]> {
    const { accessibility, screen } = this.connection;
    const [apps, windows] = await Promise.all([
      orRefusal(accessibility.applications(this.signal)),
      listWindows(screen, this.signal),
    ]);
    if (!(apps instanceof UserError)) return [apps, windows];
    this.#survey.gaps.push(`Partial: ${apps.message}`);
    return [[], windows];
  }

  async #tree(root: Address, limits = this.#limits): Promise<Tree> {
    const tree = await this.connection.accessibility.tree(root, limits, this.signal);
    for (const key of tree.vanished ?? []) this.#survey.vanished.add(key);
    return tree;
  }

  async #treeOf(app: Application, limits?: TreeLimits): Promise<Tree> {
    return app.responsive ? this.#tree(app.address, limits) : { cut: 'time' };
  }

  async #readApplications(apps: readonly Application[], windows: readonly NativeWindow[]): Promise<void> {
    const trees = await Promise.all(apps.map(async (app) => ({ app, ...(await this.#treeOf(app)) })));
    for (const { app, root, cut } of trees) {
      if (cut !== 'depth' || this.#limits.maxDepth === WHOLE.maxDepth) this.#survey.markCut(app.name, cut);
      const tops = root?.children.filter(({ states }) => !states.includes('hidden')) ?? [];
      if (root) this.#add(root, tops, pairWindows(app, tops, windows));
    }
  }

  /** A dialog's title and class need not name its application. */
  async #withDialogs(chosen: NativeWindow[], apps: Application[], windows: NativeWindow[]): Promise<NativeWindow[]> {
    const all = new Set(chosen);
    for (const app of apps.filter((app) => chosen.some((window) => owns(window)(app)))) {
      const { root } = await this.#treeOf(app, TOP_LEVELS);
      for (const [top, window] of pairWindows(app, root?.children ?? [], windows)) if (isDialog(top)) all.add(window);
    }
    return [...all];
  }

  /** For a compositor that lists no windows. */
  async #withTitle(apps: readonly Application[], title: string): Promise<Application[]> {
    const trees = await Promise.all(apps.map(async (app) => ({ app, ...(await this.#treeOf(app, TOP_LEVELS)) })));
    return named(trees, title, ({ root }) => root?.children.map(({ name }) => name) ?? []).map(({ app }) => app);
  }

  async #narrowTo(apps: readonly Application[], windows: readonly NativeWindow[]): Promise<Survey> {
    await this.#readApplications(apps, windows);
    const read = new Set(this.#survey.nodes.map(({ window }) => window));
    this.#survey.windows = windows.filter((window) => read.has(window) || apps.some(owns(window)));
    return this.#finish(this.#survey.windows, apps);
  }

  async #readWindows(chosen: NativeWindow[], apps: Application[], windows: NativeWindow[]): Promise<Survey> {
    const isKnown = (window: NativeWindow) => apps.some(owns(window));
    const couldOwn = (app: Application) =>
      chosen.some((window) => owns(window)(app)) ||
      (!chosen.every(isKnown) && app.responsive && !windows.some((window) => owns(window)(app)));
    const owners = apps.filter(couldOwn);
    const additions = await Promise.all(owners.map((app) => this.#readWindowsOf(app, chosen, windows)));
    for (const add of additions) add?.();
    this.#survey.windows = chosen;
    return this.#finish(chosen, owners);
  }

  /** Gives the step that adds what it read, so that the order does not depend on who answers first. */
  async #readWindowsOf(app: Application, chosen: NativeWindow[], windows: NativeWindow[]) {
    const { root, cut } = await this.#treeOf(app, TOP_LEVELS);
    if (cut === 'time') this.#survey.markCut(app.name, cut);
    if (!root) return undefined;
    const paired = pairWindows(app, root.children, windows);
    const isChosen = (top: Widget) => chosen.some((window) => window === paired.get(top));
    if (!root.children.some(isChosen)) return undefined;
    const floats = (top: Widget) => (isPopup(top) || top.role === 'alert') && !paired.has(top);
    const wanted = root.children.filter((top) => isChosen(top) || floats(top));
    for (const top of root.children) {
      if (wanted.includes(top) || !top.states.includes('modal')) continue;
      this.#survey.notes.push(`The dialog ${quote(top.name)} blocks this application. Read it with app_name.`);
    }
    const read = async (top: Widget) => {
      const tree = await this.#tree(top.address);
      this.#survey.markCut(top.name, tree.cut);
      const window = paired.get(top);
      if (window && tree.root) paired.set(tree.root, window);
      return tree.root ?? [];
    };
    const tops = (await Promise.all(wanted.map(read))).flat();
    return () => this.#add(root, tops, paired);
  }

  #add(application: Widget, tops: readonly Widget[], paired: Map<Widget, NativeWindow>): void {
    if (tops.length === 0) return;
    const parent = applicationNode({ ...application, children: [] }, this.connection.screen.kind);
    this.#survey.add(parent);
    for (const top of tops) this.#survey.add(topNode(top, parent, paired.get(top), isPopup(top) && !paired.has(top)));
  }

  #finish(expected: readonly NativeWindow[], apps: readonly Application[]): Survey {
    const read = new Set(this.#survey.nodes.map(({ window }) => window));
    for (const window of expected) {
      if (read.has(window)) continue;
      const [why, fix] = apps.some(owns(window))
        ? ['No elements were matched to', '']
        : ['No accessibility in', ` ${accessibilityAdvice(window)}`];
      this.#survey.notes.push(`${why} ${describeWindow(window)}. Use desktop_observe and coordinates.${fix}`);
    }
    return this.#survey;
  }
}

const owns = (window: NativeWindow) => (app: Application) => app.pid !== undefined && app.pid === window.pid;
