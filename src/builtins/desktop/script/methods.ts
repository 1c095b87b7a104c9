import { checkArguments } from '../../../catalog/arguments.ts';
import type { ArgumentsOf, Parameters } from '../../../catalog/parameter.ts';
import { installedApps } from '../../../desktop/apps.ts';
import type { DesktopSession } from '../../../desktop/index.ts';
import type { Screenshot } from '../../../desktop/screen.ts';
import type { Element, Place } from '../../../desktop/types.ts';
import { UserError } from '../../../support/errors.ts';
import type { ScriptOutput } from './output.ts';
import type { Picture } from './protocol.ts';

export interface ScriptContext extends DesktopSession {
  readonly signal: AbortSignal;
  readonly output: ScriptOutput;
}

type Method = (name: string, sent: unknown, context: ScriptContext) => Promise<unknown>;

function method<const P extends Parameters>(
  parameters: P,
  run: (args: ArgumentsOf<P>, context: ScriptContext) => unknown,
): Method {
  return async (name, sent, context) => run((await checkArguments(name, parameters, sent)) as ArgumentsOf<P>, context);
}

const text = { type: 'string' } as const;
const maybeText = { type: 'string', required: false } as const;
const maybeNumber = { type: 'number', required: false } as const;
const maybeSize = { type: 'integer', min: 1, required: false } as const;
const where = { window: maybeText, x: maybeNumber, y: maybeNumber } as const;
const criteria = {
  window: maybeText,
  name: maybeText,
  role: maybeText,
  text: maybeText,
  checked: { type: 'boolean', required: false },
} as const;
const BUTTONS = { 1: 'left', 2: 'middle', 3: 'right', left: 'left', middle: 'middle', right: 'right' } as const;

function pointAt({ x, y, window }: { x?: number; y?: number; window?: string }): Place {
  if (x === undefined || y === undefined) throw new UserError('Give both x and y.');
  return { point: { x: Math.round(x), y: Math.round(y) }, windowId: window };
}

function described({ ref, area, widget: { role, name, text, value, states, actions } }: Element) {
  return { ref, role, name, text, value, states, actions, area };
}

const pictureOf = ({ png, area, scale }: Screenshot): Picture => ({ png: png.toString('base64'), area, scale });

/** An image that is not valid base64 would make a client reject the whole result. */
const isBase64 = (data: unknown): boolean =>
  typeof data === 'string' && Buffer.from(data, 'base64').toString('base64') === data;

const METHODS: Readonly<Record<string, Method>> = {
  apps: method({}, async (_, { connect, signal }) => installedApps((await connect(signal)).env)),
  launch: method({ app: text, open: { ...text, required: false } }, ({ app, open }, { actions, signal }) =>
    actions.launch(app, open || undefined, signal),
  ),
  windows: method({}, async (_, { connect, signal }) => (await connect(signal)).screen.windows(signal)),
  window: method({ window: text }, ({ window }, { view, signal }) => view.window(window, signal)),
  focus: method({ window: text }, ({ window }, { actions, signal }) => actions.focusWindow(window, signal)),
  close: method({ window: text }, ({ window }, { actions, signal }) => actions.closeWindow(window, signal)),
  configure: method(
    { ...where, window: text, width: maybeSize, height: maybeSize },
    ({ window, ...area }, { actions, signal }) => actions.configureWindow(window, area, signal),
  ),

  observe: method(
    {
      window: maybeText,
      screenshot: { type: 'boolean', default: true },
      max_elements: { type: 'integer', default: 250, min: 1, max: 5000 },
      diff: { type: 'boolean', default: true },
    },
    async ({ window, screenshot, max_elements: maxElements, diff }, { view, output, signal }) => {
      const seen = await view.observe({ windowId: window }, { screenshot, maxElements, diff }, signal);
      output.print(`${seen.text}\n`);
      if (seen.screenshot) output.show(pictureOf(seen.screenshot));
    },
  ),
  capture: method(
    { area: { type: 'array', items: 'integer', required: false } },
    async ({ area }, { view, signal }) => {
      const [x = 0, y = 0, width = 0, height = 0] = area ?? [];
      if (area && (area.length !== 4 || width < 1 || height < 1))
        throw new UserError('An area is [x, y, width, height].');
      return pictureOf(await view.capture(area && { x, y, width, height }, signal));
    },
  ),
  display: method({ picture: { type: 'object' } }, ({ picture }, { output }) => {
    if (!isBase64(picture.png) || !picture.area) throw new UserError('display takes what desktop.capture gives.');
    output.show(picture as unknown as Picture);
  }),

  find: method(criteria, async ({ window, ...wanted }, { view, signal }) =>
    described(await view.only({ windowId: window }, wanted, signal)),
  ),
  element: method({ ref: text }, async ({ ref }, { view, signal }) => described(await view.resolve(ref, signal))),
  wait_for: method(
    { ...criteria, timeout: { type: 'number', default: 5, min: 0, max: 60 } },
    async ({ window, timeout, ...wanted }, { view, signal }) =>
      described(await view.wait({ windowId: window }, wanted, timeout, signal)),
  ),
  set_value: method({ ref: text, value: text }, ({ ref, value }, { actions, signal }) =>
    actions.setValue(ref, value, signal),
  ),
  select_text: method({ ref: text, text }, ({ ref, text }, { actions, signal }) =>
    actions.selectText(ref, text, signal),
  ),

  move: method(where, (at, { actions, signal }) => actions.move(pointAt(at), signal)),
  click: method(
    {
      ...where,
      ref: maybeText,
      action: maybeText,
      button: { type: 'string', enum: ['1', '2', '3', 'left', 'middle', 'right'], default: '1' },
      count: { type: 'integer', default: 1, min: 1, max: 3 },
    },
    ({ ref, action, button, count, ...at }, { actions, signal }) =>
      actions.click(ref ? { ref } : pointAt(at), { action, count, button: BUTTONS[button] }, signal),
  ),
  drag: method(
    {
      window: maybeText,
      path: { type: 'array', items: 'number' },
      duration: { type: 'number', default: 0.25, min: 0, max: 30 },
    },
    ({ window, path, duration }, { actions, signal }) => {
      if (path.length < 4) throw new UserError('A path is at least two points: [[x, y], [x, y]].');
      const places = path.flatMap((x, index) => (index % 2 === 0 ? pointAt({ x, y: path[index + 1], window }) : []));
      return actions.drag(places, duration, signal);
    },
  ),
  scroll: method(
    {
      ...where,
      direction: { type: 'string', enum: ['up', 'down', 'left', 'right'] },
      steps: { type: 'integer', default: 3, min: 1, max: 100 },
    },
    async ({ direction, steps, ...at }, { actions, view, signal }) => {
      const area = at.window ? (await view.window(at.window, signal)).area : undefined;
      const middle = area && { x: area.width / 2, y: area.height / 2 };
      const place = middle || at.x !== undefined || at.y !== undefined ? pointAt({ ...middle, ...at }) : undefined;
      return actions.scroll(place, direction, steps, signal);
    },
  ),
  press_key: method({ window: maybeText, key: text }, ({ window, key }, { actions, signal }) =>
    actions.pressKey(window, key, [], signal),
  ),
  type_text: method({ window: maybeText, text }, ({ window, text }, { actions, signal }) =>
    actions.type({ windowId: window }, text, {}, signal),
  ),
};

/** Carries out one call of a script's API. */
export async function callMethod(name: string, args: unknown, context: ScriptContext): Promise<unknown> {
  const found = Object.hasOwn(METHODS, name) ? METHODS[name] : undefined;
  if (!found) throw new UserError(`The desktop has no method "${name}".`);
  return found(name, args, context);
}
