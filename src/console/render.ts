import Handlebars from 'handlebars';
import { withControlsShown } from '../support/quoting.ts';
import type { View } from './page.ts';
import layout from './views/layout.hbs';
import answer from './views/parts/answer.hbs';
import cancel from './views/parts/cancel.hbs';
import change from './views/parts/change.hbs';
import hosts from './views/parts/hosts.hbs';
import preview from './views/parts/preview.hbs';
import request from './views/parts/request.hbs';
import search from './views/parts/search.hbs';
import state from './views/parts/state.hbs';
import task from './views/parts/task.hbs';

/** What surrounds every page. */
interface Frame {
  /** The relative way from this page to /console/. All links are relative, so any prefix of a proxy works. */
  readonly root: string;
  readonly title: string;
  /** Where a live page is fetched again. */
  readonly liveUrl?: string;
  readonly server?: string;
  readonly caller?: string;
  readonly canSignOut?: boolean;
  readonly menu?: readonly { name: string; title: string; count?: number; isCurrent: boolean }[];
}

const handlebars = Handlebars.create();
for (const [name, part] of Object.entries({ answer, cancel, change, hosts, preview, request, search, state, task })) {
  handlebars.registerPartial(name, handlebars.template(part));
}

function fill(template: TemplateSpecification, model: object, root: string, body?: string): string {
  // Handlebars keeps text from becoming markup. This keeps it from hiding or reordering what a person reads.
  const shown = (_name: string, value: unknown) => (typeof value === 'string' ? withControlsShown(value) : value);
  const safe = JSON.parse(JSON.stringify(model, shown));
  return handlebars.template(template)(safe, { data: { console: root, body } });
}

export function render({ template, model = {}, isFragment }: View, frame: Frame): string {
  const body = fill(template, model, frame.root);
  return isFragment ? body : fill(layout, frame, frame.root, body);
}
