// Times the tools on a long page in Firefox, beside a pyatspi walk of the whole window.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startOffice } from '../test/rigs/office/index.js';
import { visit } from '../test/rigs/office/jobs.js';
import { actThrough } from './desktop-act.js';

const SECTIONS = 400;
const ROUNDS = 3;
const LAST_LINK = `source ${SECTIONS}`;

const section = (number) => `<h2>Section ${number}</h2>
<p>${'A sentence goes on a while. '.repeat(6)}See <a href="#${number}">source ${number}</a>.</p>
<div><label><input type="checkbox"> Read ${number}</label> <button>Share ${number}</button></div>`;

/** Each tool's arguments, and what its answer must hold. A snapshot covers only what is on screen. */
const CALLS = {
  snapshot: [{ max_depth: 100 }, 'Section 1'],
  find: [{ query: `${LAST_LINK} link` }, `"${LAST_LINK}"`],
  read: [{ page_bytes: 262_144 }, LAST_LINK],
};

export async function measurePage(home, { startGateway, walkWithPyatspi, median }) {
  const file = join(home, 'long.html');
  const sections = Array.from({ length: SECTIONS }, (_, index) => section(index + 1));
  writeFileSync(file, `<!doctype html><html lang="en"><title>Long page</title>${sections.join('')}</html>`);
  const office = await startOffice(home);
  const client = await startGateway(office.inside);
  const act = actThrough(client);
  async function timed(tool) {
    const [args, expected] = CALLS[tool];
    const began = performance.now();
    const text = await act(tool, { app_name: 'Firefox', ...args });
    assert(text.includes(expected) && !text.includes('Partial'), `desktop_${tool} gave: ${text.slice(-400)}`);
    return { ms: performance.now() - began, bytes: Buffer.byteLength(text) };
  }

  try {
    await act('launch', { app: 'Firefox' });
    await visit(act, 'Firefox', `file://${file}`, LAST_LINK);
    const runs = { pyatspi: [], snapshot: [], find: [], read: [] };
    for (let round = 0; round < ROUNDS; round++) {
      runs.pyatspi.push(await walkWithPyatspi('Firefox'));
      for (const tool of Object.keys(CALLS)) runs[tool].push(await timed(tool));
    }
    const { widgets } = runs.pyatspi.at(-1);
    const hasWholePage = widgets.some(({ name }) => name === LAST_LINK);
    assert(hasWholePage, 'pyatspi did not reach the end of the page.');
    const msOf = (name) => Math.round(median(runs[name].map(({ ms }) => ms)));
    const row = (tool) => [`Firefox: desktop_${tool}`, { ms: msOf(tool), bytes: runs[tool][0].bytes }];
    const walk = [`Firefox: pyatspi, ${widgets.length} nodes`, { ms: msOf('pyatspi') }];
    return Object.fromEntries([walk, ...Object.keys(CALLS).map(row)]);
  } finally {
    await client.close();
    await office.stop();
  }
}
