import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { connect } from '../../helpers/server.ts';
import { formApp } from './index.ts';

let configsMade = 0;

/** Writes a config with the desktop toolset into the desktop's home, and gives its path. */
export function desktopConfig(env, spec = {}) {
  const path = join(env.HOME, `sysgate-${++configsMade}.yaml`);
  writeFileSync(path, JSON.stringify({ spec: { builtins: { desktop: {} }, ...spec } }));
  return path;
}

/** A client's calls of the desktop tools, named without their prefix. */
export function operatorOf(client) {
  async function call(name, args = {}, options = undefined) {
    const { content, isError = false } = await client.callTool({ name: `desktop_${name}`, arguments: args }, options);
    return { isError, text: content.map(({ text }) => text ?? '').join('\n') };
  }
  const expecting = (isError) => async (name, args) => {
    const result = await call(name, args);
    expect(result.isError, result.text).toBe(isError);
    return result.text;
  };
  const act = expecting(false);
  /** The ref on the first line of a snapshot that matches, once there is one. */
  const ref = (pattern) =>
    vi.waitFor(
      async () => {
        const snapshot = await act('snapshot', { max_depth: 30 });
        const line = snapshot.split('\n').find((known) => /ref_\d+/.test(known) && known.match(pattern));
        if (!line) throw new Error(`Nothing matches ${pattern} in\n${snapshot}`);
        return /ref_\d+/.exec(line)[0];
      },
      { timeout: 15_000, interval: 100 },
    );
  return { client, call, act, refusal: expecting(true), ref };
}

/** A gateway of its own on the desktop that `env` names. */
export const startOperator = async (env, spec = {}) =>
  operatorOf(await connect('stdio-2025', desktopConfig(env, spec), { env }));

/** Shows a form on an X11 rig. `field(name)` polls a part of its own state. */
export async function showForm(desktop, toolkit) {
  const form = formApp(toolkit);
  const child = desktop.spawn(form.argv, { FORM_BLOCKING: '1' });
  await desktop.window(form.title);
  await vi.waitUntil(form.state, { timeout: 30_000 });
  const ended = new Promise((resolve) => child.once('exit', resolve));
  const stop = async () => {
    child.kill('SIGKILL');
    await ended;
  };
  return { ...form, child, stop, field: (name) => expect.poll(() => form.state()[name], { timeout: 10_000 }) };
}
