import type { Compiled } from './types.ts';

/** Compiles at the first use. It reports no problem at load, but one with an error still refuses to render. */
export function deferred<Output>(compile: () => Compiled<Output>): Compiled<Output> {
  let compiled: Compiled<Output> | undefined;
  return {
    problems: [],
    render(args) {
      compiled ??= compile();
      return compiled.render(args);
    },
  };
}
