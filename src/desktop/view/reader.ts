import { setMaxListeners } from 'node:events';
import type { TreeLimits } from '../atspi/types.ts';
import type { Connect, Scope } from '../types.ts';
import { locate } from './locate.ts';
import type { Node } from './nodes.ts';
import { Refs } from './refs.ts';
import { type Survey, TOP_LEVELS } from './survey.ts';
import { Surveyor } from './surveyor.ts';
import { Targets } from './targets.ts';

/** Reads the desktop for one caller, under that caller's refs and targets. */
export class Reader {
  readonly refs = new Refs();
  readonly targets: Targets;
  readonly connect: Connect;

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

  /** Whatever is targeted. With no IDs, everything. */
  async surveyWindows(ids: readonly string[], signal: AbortSignal, limits: Partial<TreeLimits> = {}): Promise<Survey> {
    const surveyor = new Surveyor(await this.connect(signal), limits, signal);
    return ids.length > 0 ? surveyor.windows(ids) : surveyor.everything();
  }

  surveyTopLevels(signal: AbortSignal): Promise<Survey> {
    return this.surveyWindows([], signal, TOP_LEVELS);
  }
}
