import { mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formApp, formNeeds } from '../rigs/apps/index.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

describeNeeding('doctor on an X11 desktop', { ...x11Needs, ...formNeeds }, () => {
  let rig;

  beforeAll(async () => {
    rig = await startX11();
    return () => rig.stop();
  }, 60_000);

  test('reports the display and the applications, and exits by itself', async () => {
    const config = join(mkdtempSync(join(dirname(inject('program')), 'doctor-')), 'sysgate.yaml');
    writeFileSync(config, JSON.stringify({ spec: { builtins: { desktop: {} } } }));
    const doctor = () => runCli(['doctor', '--config', config], { env: { ...rig.env, WAYLAND_DISPLAY: undefined } });

    const { code, stdout } = await doctor();
    expect(code, stdout).toBe(0);
    expect(stdout).toContain(`The X11 display ${rig.env.DISPLAY} answers, with 1 monitor(s).`);
    expect(stdout).toMatch(/no application is on it[\s\S]*toolkit-accessibility true/);

    rig.spawn(formApp('gtk3').argv);
    const found = { code: 0, stdout: expect.stringContaining('1 application(s) can be read through accessibility.') };
    await expect.poll(doctor, { timeout: 30_000 }).toMatchObject(found);
  }, 60_000);
});
