import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openAccessibility } from '../../../src/desktop/atspi/index.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { formNeeds } from '../../rigs/apps/index.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';

const { signal } = new AbortController();
const LIMITS = { maxDepth: 20, maxNodes: 100, deadlineMs: 20_000 };
const textsIn = ({ text, children }) => [text, ...children.flatMap(textsIn)];

describeNeeding('what is remembered of a widget between snapshots', { ...x11Needs, ...formNeeds }, () => {
  let rig;
  beforeAll(async () => {
    rig = await startX11();
    return rig.stop;
  });

  test.each(['gtk4', 'qt'])('hides neither a new text nor a field that became secret, in %s', async (toolkit) => {
    const accessibility = openAccessibility(rig.env);
    onTestFinished(() => accessibility.close());
    const app = rig.spawn(['/usr/bin/python3', join(import.meta.dirname, 'changing.py'), toolkit]);
    async function tree() {
      const { address } = (await accessibility.applications(signal)).find(({ pid }) => pid === app.pid);
      return (await accessibility.tree(address, LIMITS, signal)).root;
    }
    await expect.poll(async () => textsIn(await tree())).toContain('hunter2');
    const first = await tree();
    expect(JSON.stringify(first)).toContain('before');

    app.kill('SIGUSR1');
    await expect.poll(async () => JSON.stringify(await tree())).toContain('after');
    const changed = JSON.stringify(await tree());
    expect(changed).toContain('password text');
    expect(changed).not.toMatch(/before|hunter2/);
  });
});
