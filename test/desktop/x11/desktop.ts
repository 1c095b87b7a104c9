import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { PNG } from 'pngjs';
import { inject, vi } from 'vitest';
import { hasProgram } from '../../helpers/suites.ts';
import { formApp, formNeeds } from '../../rigs/apps/index.ts';
import { x11Needs } from '../../rigs/x11.ts';

const PROGRAMS = ['xclip', 'xauth', 'xwininfo', 'setxkbmap'];
export const needs = {
  ...x11Needs,
  ...formNeeds,
  ...Object.fromEntries(PROGRAMS.map((name) => [name, hasProgram(name)])),
};

export const { signal } = new AbortController();
export const turn = { signal, check() {} };

/** Starts a form, with the focus in its first entry. */
export async function openForm(rig, screen, toolkit) {
  const form = formApp(toolkit);
  const child = rig.spawn(form.argv);
  const window = async () => (await screen.windows(signal)).find(({ pid }) => pid === child.pid);
  await vi.waitUntil(async () => form.state() && (await window()), { timeout: 50_000 });
  const { id } = await window();
  await screen.focusWindow(id, signal);
  return { ...form, id, child, window, exited: once(child, 'exit') };
}

/** Bundles the driver as the build does, and gives the argv that runs `code` with a `screen` for `env`. */
export function bundledDriver(env, code) {
  const outfile = join(dirname(inject('program')), `x11-driver-${process.pid}.mjs`);
  buildSync({
    entryPoints: [join(import.meta.dirname, '../../../src/desktop/x11/index.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  });
  const start = `const screen = (await import(${JSON.stringify(outfile)})).x11Screen(${JSON.stringify(env)});
    const { signal } = new AbortController();`;
  return [process.execPath, '--input-type=module', '-e', start + code];
}

/** Reads a PNG with GdkPixbuf: its size, and the colour at each point as hex. */
export function decodePng(png, points = []) {
  const script = `
import gi, json, sys
gi.require_version('GdkPixbuf', '2.0')
from gi.repository import GdkPixbuf
loader = GdkPixbuf.PixbufLoader()
loader.write(sys.stdin.buffer.read())
loader.close()
image = loader.get_pixbuf()
pixels = image.get_pixels()
colors = [pixels[y * image.get_rowstride() + x * 3:][:3].hex() for x, y in json.loads(sys.argv[1])]
print(json.dumps({'width': image.get_width(), 'height': image.get_height(), 'colors': colors}))`;
  return JSON.parse(execFileSync('/usr/bin/python3', ['-c', script, JSON.stringify(points)], { input: png }));
}

export async function colorAt(screen, x, y) {
  const { png } = await screen.capture({ x, y, width: 1, height: 1 }, 1, signal);
  return PNG.sync.read(png).data.toString('hex', 0, 3);
}
