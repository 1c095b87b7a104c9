import type { Picture } from './protocol.ts';

type Options = Record<string, unknown>;
export type Call = <Result = void>(method: string, args?: Options) => Promise<Result>;

const ELEMENT_METHODS = ['click', 'set_value', 'select_text'];
const FINDERS = ['find', 'element', 'wait_for'];

/** Lets `await desktop.window(...).find(...).click()` work without an await in between. */
function chainable<T>(promise: Promise<T>, methods: readonly string[]): Promise<T> {
  const forward = (name: string) => [
    name,
    (...args: unknown[]) => {
      const result = promise.then((target) =>
        (target as Record<string, (...args: unknown[]) => unknown>)[name]?.(...args),
      );
      return FINDERS.includes(name) ? chainable(result, ELEMENT_METHODS) : result;
    },
  ];
  return Object.assign(promise, Object.fromEntries(methods.map(forward)));
}

/** Adds methods that `console.log` does not list. */
function withMethods<Data extends object, Methods extends object>(data: Data, methods: Methods): Data & Methods {
  return Object.defineProperties(
    data,
    Object.fromEntries(Object.entries(methods).map(([name, value]) => [name, { value }])),
  ) as Data & Methods;
}

/** What a script sees. It only forwards: the gateway's driver does the work, under the same guards as the tools. */
export function scriptGlobals(call: Call) {
  function element(found: Promise<{ ref: string }>) {
    const made = found.then((data) => {
      const { ref } = data;
      return withMethods(data, {
        click: (how?: string | Options) => call('click', { ref, ...(typeof how === 'string' ? { action: how } : how) }),
        set_value: (value: unknown) => call('set_value', { ref, value }),
        select_text: (text: string) => call('select_text', { ref, text }),
      });
    });
    return chainable(made, ELEMENT_METHODS);
  }

  /** In a window's client area, or with no window on the whole desktop. */
  const surface = (window?: string) => ({
    observe: (how?: Options) => call('observe', { ...how, window }),
    find: (criteria?: Options) => element(call('find', { ...criteria, window })),
    element: (ref: string) => element(call('element', { ref })),
    wait_for: (criteria?: Options) => element(call('wait_for', { ...criteria, window })),
    move: (x: number, y: number) => call('move', { x, y, window }),
    click: (x: number, y: number, how?: Options) => call('click', { ...how, x, y, window }),
    drag: (path: number[][], how?: Options) => call('drag', { ...how, path: [path].flat(2), window }),
    scroll: (direction: string, how?: Options) => call('scroll', { ...how, direction, window }),
    press_key: (key: string) => call('press_key', { key, window }),
    type_text: (text: string) => call('type_text', { text, window }),
  });

  const windowMethods = (window: string) => ({
    ...surface(window),
    info: () => call('window', { window }),
    focus: () => call('focus', { window }),
    configure: (area?: Options) => call('configure', { ...area, window }),
    close: () => call('close', { window }),
  });

  function window(query: string) {
    const made = call<{ id: string }>('window', { window: query }).then((data) =>
      withMethods(data, windowMethods(data.id)),
    );
    return chainable(made, Object.keys(windowMethods('')));
  }

  return {
    desktop: {
      ...surface(),
      window,
      windows: () => call('windows'),
      apps: () => call('apps'),
      launch: (app: string, open?: string) => call('launch', { app, open }),
      capture: async (area?: number[]) => {
        const { png, ...rest } = await call<Picture>('capture', { area });
        return withMethods(rest, { png });
      },
    },
    async display(image?: Picture | Promise<Picture>) {
      const { png, area, scale } = (await image) ?? {};
      await call('display', { picture: { png, area, scale } });
    },
  };
}
