import { setMaxListeners } from 'node:events';
import { becomes } from '../../support/waiting.ts';
import type { TreeLimits } from '../atspi/types.ts';
import type { Connect, Scope } from '../types.ts';
import { locate } from './locate.ts';
import { idOf, type Node } from './nodes.ts';
import { isUnready, unreadyNote } from './readiness.ts';
import { Refs } from './refs.ts';
import { Survey, TOP_LEVELS } from './survey.ts';
import { Surveyor } from './surveyor.ts';
import { Targets } from './targets.ts';

const READY_MS = 4000;
const READY_POLL_MS = 150;
/** An application may never hold still. */
const MAX_REREADS = 2;
const CHANGED = 'Some elements went away while this was read, and whatever replaced them is missing. Read it again.';

/** Reads the desktop for one caller, under that caller's refs and targets. */
export class Reader {
  readonly refs = new Refs();
  readonly targets: Targets;
  readonly connect: Connect;
  /** What was still not ready after the last wait, such as a blank page. It is not waited for again. */
  #waitedFor = new Set<string>();
  /** What had vanished at the last reading. An application that goes on listing a dead widget is not changing. */
  #vanished = new Set<string>();

  constructor(connect: Connect) {
    this.connect = (signal) => {
      // Each of the many reads that run at once listens to it.
      setMaxListeners(0, signal);
      return connect(signal);
    };
    this.targets = new Targets(connect);
  }

  async locate(ref: string, signal: AbortSignal): Promise<Node> {
    const known = this.refs.lookUp(ref);
    return locate(await this.connect(signal), known, signal);
  }

  async survey({ ref, windowId, appName }: Scope, signal: AbortSignal, limits: Partial<TreeLimits> = {}) {
    const surveyor = new Surveyor(await this.connect(signal), limits, signal);
    if (ref) {
      const node = await this.locate(ref, signal);
      return node.parent ? surveyor.subtree(node) : surveyor.applicationAt(node.widget.address);
    }
    if (windowId) return surveyor.windows([windowId]);
    if (appName) return surveyor.application(appName);
    const targeted = await this.targets.list(signal);
    if (targeted.length === 0) return surveyor.everything();
    const survey = await surveyor.windows(targeted.map(({ window }) => window.id));
    survey.notes.push('Only the targeted windows were read.');
    return survey;
  }

  /**
   * Gives a window or page that is empty or loading a moment to fill, and says so if it has not. What changes while it
   * is read, as when a browser replaces its page, is read again.
   */
  async surveyWhenReady(scope: Scope, signal: AbortSignal, limits: Partial<TreeLimits>): Promise<Survey> {
    let survey = new Survey();
    let hasChanged = false;
    let rereads = 0;
    const isReady = async () => {
      survey = await this.survey(scope, signal, limits);
      hasChanged = [...survey.vanished].some((key) => !this.#vanished.has(key));
      this.#vanished = survey.vanished;
      if (hasChanged && rereads++ < MAX_REREADS) return false;
      // Nothing at all was read if the one application that was asked for is busy.
      if (survey.gaps.length > 0 && survey.nodes.length === 0 && survey.windows.length > 0) return false;
      return survey.nodes.filter(isUnready).every(({ widget }) => this.#waitedFor.has(idOf(widget)));
    };
    const wasReady = await becomes(isReady, READY_MS, signal, READY_POLL_MS);
    const unready = survey.nodes.filter(isUnready);
    if (!wasReady) this.#waitedFor = new Set(unready.map(({ widget }) => idOf(widget)));
    survey.notes.push(...unready.map((node) => unreadyNote(node, this.refs)));
    if (hasChanged) survey.notes.push(CHANGED);
    return survey;
  }

  /** Whatever is targeted. With no IDs, everything. */
  async surveyWindows(ids: readonly string[], signal: AbortSignal, limits: Partial<TreeLimits> = {}): Promise<Survey> {
    const surveyor = new Surveyor(await this.connect(signal), limits, signal);
    return ids.length > 0 ? surveyor.windows(ids) : surveyor.everything();
  }

  surveyTopLevels(signal: AbortSignal): Promise<Survey> {
    return this.surveyWindows([], signal, TOP_LEVELS);
  }
}
