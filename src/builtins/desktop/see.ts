import type { Content } from '../../catalog/content.ts';
import { defineTool, type Tool } from '../../catalog/tool.ts';
import type { Desktop } from '../../desktop/index.ts';
import { placeOfPart } from '../../desktop/view/criteria.ts';
import { describeWidget, joinLines, MAX_QUOTED, quoteAround } from '../../desktop/view/format.ts';
import { UserError } from '../../support/errors.ts';
import { optionalText } from './parameters.ts';
import { readTool } from './see-read.ts';
import { targetTools } from './see-targets.ts';

const looks = { annotations: { readOnlyHint: true }, staysCall: true } as const;
const app_name = optionalText('Only this application.');
const window = optionalText('Only this window: its ID or title.');
const maxElements = (count: number) =>
  ({ type: 'integer', default: count, min: 1, max: 5000, description: 'The most elements to list.' }) as const;

export function seeTools(desktop: Desktop, maxOutputBytes: number): Tool[] {
  const status = defineTool({
    name: 'desktop_status',
    description: "List the desktop's monitors, windows and applications, and what cannot be done on it.",
    ...looks,
    parameters: {},
    run: (_, { caller, signal }) => desktop.session(caller.name).view.status(signal),
  });

  const snapshot = defineTool({
    name: 'desktop_snapshot',
    description:
      'Read the elements on screen as a tree, each with a ref to click or type in. Covers the targeted windows, or else all.',
    ...looks,
    parameters: {
      app_name,
      ref: optionalText('Only this element and what it holds.'),
      max_depth: { type: 'integer', default: 15, min: 1, max: 100, description: 'Levels to show.' },
      max_elements: maxElements(400),
    },
    run: ({ app_name: appName, ref, max_depth: maxDepth, max_elements: maxElements }, { caller, signal }) =>
      desktop.session(caller.name).view.snapshot({ appName, ref }, { maxDepth, maxElements }, signal),
  });

  const find = defineTool({
    name: 'desktop_find',
    description: 'Find elements by plain words, best first, also off screen. Shorter than a snapshot.',
    ...looks,
    parameters: {
      query: { type: 'string', maxLength: 500, description: 'Such as "save button" or "menu containing File".' },
      app_name,
      max_elements: maxElements(10),
    },
    run: ({ query, app_name: appName, max_elements }, { caller, signal }) =>
      desktop.session(caller.name).view.find({ appName }, query, max_elements, signal),
  });

  const observe = defineTool({
    name: 'desktop_observe',
    description:
      'Get a screenshot and the elements on screen; after the first call, only those that changed. Call it before using coordinates.',
    ...looks,
    parameters: {
      window,
      app_name,
      screenshot: { type: 'boolean', default: true, description: 'Include the image.' },
      diff: { type: 'boolean', default: true, description: 'False lists every element again.' },
      max_elements: maxElements(250),
    },
    async run({ window, app_name: appName, max_elements: maxElements, ...how }, { caller, signal }) {
      const { view } = desktop.session(caller.name);
      const scope = window ? { windowId: (await view.window(window, signal)).id } : { appName };
      const { text, screenshot } = await view.observe(scope, { ...how, maxElements }, signal);
      const content: Content[] = [{ type: 'text', text }];
      if (screenshot) content.push({ type: 'image', mimeType: 'image/png', data: screenshot.png.toString('base64') });
      return { content };
    },
  });

  const wait = defineTool({
    name: 'desktop_wait',
    description:
      'Wait until an element with this name, role, text or state is there, or gone. With only window or app_name, wait for a window.',
    ...looks,
    parameters: {
      name: optionalText("The element's whole name."),
      role: optionalText('Such as button or entry.'),
      text: { ...optionalText('Its whole text.'), maxLength: 10_000 },
      contains: optionalText('A part of its name or text.'),
      checked: { type: 'boolean', required: false, description: 'Whether it is checked.' },
      ref: optionalText('Only this element and what it holds.'),
      window,
      app_name,
      gone: { type: 'boolean', default: false, description: 'Wait for it to go instead.' },
      timeout: { type: 'number', default: 5, min: 0, max: 300, description: 'Seconds.' },
    },
    async run(
      { name, role, text, contains, checked, ref, window, app_name: appName, gone, timeout },
      { caller, signal },
    ) {
      const { view } = desktop.session(caller.name);
      // Small models send an empty string for what they mean to leave out.
      const criteria = {
        name: name || undefined,
        role: role || undefined,
        text,
        contains: contains?.trim() || undefined,
        checked,
      };
      const scope = ref ? { ref } : { window: window || undefined, appName };
      if (!ref && Object.values(criteria).every((value) => value === undefined)) {
        if (window || appName) return view.waitWindow(scope, gone, timeout, signal);
        throw new UserError('Say what to wait for: give name, role, text, contains, checked, ref, window or app_name.');
      }
      if (gone) return view.waitGone(scope, criteria, timeout, signal).then(() => 'Gone: no such element is showing.');
      const element = await view.wait(scope, criteria, timeout, signal);
      const part = criteria.contains && placeOfPart(element.widget, criteria.contains);
      // The line has only the start of a long text.
      const excerpt = part && part.whole.length > MAX_QUOTED && `It holds ${quoteAround(part.whole, part.index)}.`;
      return joinLines(`- ${element.ref}: ${describeWidget(element.widget)}`, excerpt);
    },
  });

  return [status, snapshot, find, readTool(desktop, maxOutputBytes), observe, ...targetTools(desktop), wait];
}
