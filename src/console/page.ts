import type { Request } from 'express';
import type { Visit } from './site.ts';

/** A template from views/, and what to fill it with. */
export interface View {
  readonly template: TemplateSpecification;
  /** Plain data. Its strings are shown as text, with control characters spelt out. */
  readonly model?: object;
  /** For the browser's tab. The page's own, unless given. */
  readonly title?: string;
  readonly status?: number;
  /** The script keeps it up to date. */
  readonly isLive?: boolean;
  /** Sent without the layout, for the script to put into a page. */
  readonly isFragment?: boolean;
}

interface Download {
  readonly fileName: string;
  readonly chunks: AsyncIterable<Buffer>;
}

/** A redirect's path is relative to /console/. */
export type Handler = (
  visit: Visit,
  req: Request<{ id: string }>,
) => Promise<View | Download | { readonly redirect: string }>;

/** One entry of the console's menu. Its handlers get only visitors who have been let in. */
export interface Page {
  /** As in /console/NAME. */
  readonly name: string;
  readonly title: string;
  /** Handlers by their path below the page's own, such as "/" or "/:id". They must change nothing. */
  readonly get: Readonly<Record<string, Handler>>;
  readonly post?: Readonly<Record<string, Handler>>;
  /** Whether it is in this visitor's menu. It is, unless this says otherwise. */
  isListed?(visit: Visit): boolean;
  /** A number to show beside its title, unless it is 0. */
  count?(visit: Visit): Promise<number>;
}
