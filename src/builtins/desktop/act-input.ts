import { defineTool, type Tool } from '../../catalog/tool.ts';
import { MAX_TYPED_LENGTH } from '../../desktop/actions/text.ts';
import type { Desktop } from '../../desktop/index.ts';
import { UserError } from '../../support/errors.ts';
import { actCall } from './act-call.ts';
import { optionalText } from './parameters.ts';

const point = (description: string) =>
  ({ type: 'array', items: 'integer', description, required: false, min: -32_768, max: 32_767 }) as const;

const ref = optionalText('From a snapshot, such as "ref_5".');
const element = optionalText('Plain words, such as "save button". Looked up if nothing else names the target.');
const coordinate = point('[x, y] on the desktop, or in window if given. Observe first.');
const window = optionalText('A window ID or title. It is focused first.');
const modifiers = { type: 'array', items: 'string', enum: ['ctrl', 'shift', 'alt', 'super'], default: [] } as const;

const common = { annotations: { destructiveHint: true, openWorldHint: true }, staysCall: true };

export const inputTools = (desktop: Desktop): Tool[] => [
  defineTool({
    ...common,
    name: 'desktop_click',
    description: 'Click an element or a coordinate, and say what changed.',
    parameters: {
      ref,
      element,
      coordinate,
      window,
      button: { type: 'string', enum: ['left', 'right', 'middle'], default: 'left' },
      click_type: { type: 'string', enum: ['single', 'double'], default: 'single' },
      modifiers,
    },
    run: (args, context) =>
      actCall(desktop, context, async ({ aim, report, actions, signal }) => {
        const { place, windowId, label } = await aim(args);
        if (!place) throw new UserError('Nothing to click. Give ref, element or coordinate.');
        const how = { button: args.button, count: args.click_type === 'double' ? 2 : 1, modifiers: args.modifiers };
        return report(`Clicked ${label}.`, windowId, () => actions.click(place, how, signal));
      }),
  }),
  defineTool({
    ...common,
    name: 'desktop_type',
    description: 'Type text into an element, or else wherever the focus is, and say what changed.',
    parameters: {
      text: { type: 'string', maxLength: MAX_TYPED_LENGTH, recorded: 'once disclosed' },
      ref,
      element,
      window,
      clear_first: { type: 'boolean', description: 'Replace what is there.', default: false },
      submit: { type: 'boolean', description: 'Press Return afterwards.', default: false },
    },
    run: (args, context) =>
      actCall(desktop, context, async ({ aim, report, actions, signal }) => {
        const target = await aim({ ...args, isField: true });
        const how = {
          clearFirst: args.clear_first,
          submit: args.submit,
          onOpenField: () => context.call.disclose('text'),
        };
        const done = `Typed the text${target.label ? ` into ${target.label}` : ''}${how.submit ? ', then Return' : ''}.`;
        return report(done, target.windowId, () => actions.type(target, args.text, how, signal));
      }),
  }),
  defineTool({
    ...common,
    name: 'desktop_key',
    description: 'Press a key or a shortcut, and say what changed.',
    parameters: {
      key: { type: 'string', description: 'Such as Return, Tab, Escape, F5, a or Ctrl+s.', maxLength: 100 },
      modifiers,
      window,
    },
    run: (args, context) =>
      actCall(desktop, context, async ({ aim, report, actions, signal }) => {
        const { windowId } = await aim(args);
        const done = `Pressed ${[...args.modifiers, args.key].join('+')}.`;
        return report(done, windowId, () => actions.pressKey(windowId, args.key, args.modifiers, signal));
      }),
  }),
  defineTool({
    ...common,
    name: 'desktop_scroll',
    description: 'Turn the mouse wheel over an element, a coordinate or else the pointer, and say what changed.',
    parameters: {
      direction: { type: 'string', enum: ['up', 'down', 'left', 'right'] },
      steps: { type: 'integer', min: 1, max: 100, default: 3 },
      ref,
      element,
      coordinate,
      window,
    },
    run: (args, context) =>
      actCall(desktop, context, async ({ aim, report, actions, signal }) => {
        const { place, windowId } = await aim(args);
        if (windowId && !place) throw new UserError('Say where in the window. Give ref, element or coordinate.');
        const done = `Scrolled ${args.direction} by ${args.steps}.`;
        return report(done, windowId, () => actions.scroll(place, args.direction, args.steps, signal));
      }),
  }),
  defineTool({
    ...common,
    name: 'desktop_drag',
    description: 'Drag with the left button from an element or a coordinate to another, and say what changed.',
    parameters: {
      from_ref: ref,
      from: coordinate,
      to_ref: optionalText('The element to drop on.'),
      to: point('[x, y], counted like from.'),
      window,
      duration: { type: 'number', description: 'Seconds.', min: 0, max: 10, default: 0.25 },
    },
    run: (args, context) =>
      actCall(desktop, context, async ({ aim, report, actions, signal }) => {
        const from = await aim({ ref: args.from_ref, coordinate: args.from, window: args.window });
        const to = await aim({ ref: args.to_ref, coordinate: args.to, window: args.window });
        if (!from.place || !to.place)
          throw new UserError('A drag has two ends. Give from or from_ref, and to or to_ref.');
        const path = [from.place, to.place];
        const done = `Dragged from ${from.label} to ${to.label}.`;
        return report(done, from.windowId, () => actions.drag(path, args.duration, signal));
      }),
  }),
];
