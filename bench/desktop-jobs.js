// Counts the calls that everyday jobs take in real applications, and the bytes of their results.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { startOffice } from '../test/rigs/office/index.js';
import { costOf, fillForm, MINUTES, paragraphsOf, SIGN_UP, saveDocument, visit } from '../test/rigs/office/jobs.js';
import { actThrough } from './desktop-act.js';

const FORM_TARGET = { 'most calls': 4, 'most bytes': 4000 };
const WRITER_TARGET = { 'most calls': 7, 'most bytes': 8000 };

export const isOverTarget = (job) => job.calls > job['most calls'] || job.bytes > job['most bytes'];

/** `startGateway(wrap)` gives a client of a gateway whose argv went through `wrap`. */
export async function measureJobs(home, startGateway) {
  const office = await startOffice(home);
  const client = await startGateway(office.inside);
  const act = actThrough(client);
  const results = {};
  try {
    for (const browser of ['Firefox', 'Chromium']) {
      await act('launch', { app: browser });
      await visit(act, browser, 'localhost/form', 'Create account');
      const before = office.requests().length;
      results[`8-field form in ${browser}`] = { ...(await costOf(fillForm, act, browser)), ...FORM_TARGET };
      const sent = office.requests().slice(before);
      assert.deepEqual(sent.find(({ path }) => path === '/thanks').fields, SIGN_UP);
    }
    results['write and save in Writer'] = { ...(await costOf(saveDocument, act)), ...WRITER_TARGET };
    assert.deepEqual(paragraphsOf(join(home, 'minutes.odt')), [MINUTES]);
    return results;
  } finally {
    await client.close();
    await office.stop();
  }
}
