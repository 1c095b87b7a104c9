import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createActions } from '../../src/desktop/actions/index.ts';
import { openAccessibility } from '../../src/desktop/atspi/index.ts';
import { createView } from '../../src/desktop/view/index.ts';
import { x11Screen } from '../../src/desktop/x11/index.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { showForm } from '../rigs/apps/operator.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const { signal } = new AbortController();
const KEY_DELAY_MS = 200;

describeNeeding('when keys reach an application late', { ...x11Needs, ...formNeeds }, () => {
  let desktop;
  beforeAll(async () => {
    desktop = await startX11();
    return desktop.stop;
  });

  test.each(TOOLKITS)('text is still added to what a %s field holds', async (toolkit) => {
    const form = await showForm(desktop, toolkit);
    const [accessibility, prompt] = [openAccessibility(desktop.env), x11Screen(desktop.env)];
    const keys = [];
    const pressKey = async (...key) => void keys.push(sleep(KEY_DELAY_MS).then(() => prompt.pressKey(...key)));
    onTestFinished(async () => {
      await Promise.all(keys);
      await Promise.all([accessibility.close(), prompt.close(), form.stop()]);
    });
    const connect = async () => ({ env: desktop.env, accessibility, screen: { ...prompt, pressKey } });
    const view = createView(connect);
    const actions = createActions(connect, view);
    const field = (name) => vi.waitFor(() => view.only({}, { name }, signal), { timeout: 20_000 });
    const [name, notes] = [await field('Name'), await field('Notes')];

    await actions.type(name, 'kept', {}, signal);
    await actions.type(notes, 'elsewhere', {}, signal);
    await actions.type(name, '!', {}, signal);
    await form.field('name').toBe('kept!');
    expect(form.state().notes).toBe('elsewhere');
  });
});
