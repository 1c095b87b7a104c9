import { beforeAll, expect, test } from 'vitest';
import { configFile } from '../helpers/files.ts';
import { connect } from '../helpers/server.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const TEXT = 'Grüße 漢字 🙂';

describeNeeding(
  'a model at an X11 desktop',
  { ...x11Needs, ...formNeeds, 'gnome-calculator': hasProgram('gnome-calculator') },
  () => {
    let rig;
    beforeAll(async () => {
      rig = await startX11();
      return rig.stop;
    });

    async function open() {
      const client = await connect('stdio-2026', configFile({ builtins: { desktop: {} } }), { env: rig.env });
      async function call(name, args) {
        const { content, isError } = await client.callTool({ name, arguments: args });
        if (isError) throw new Error(`${name}: ${content[0].text}`);
        return content[0].text;
      }
      const find = async (query, app_name) => /ref_\d+/.exec(await call('desktop_find', { query, app_name }))?.[0];
      return { call, find };
    }

    test('launches the calculator and gets 391 for 17 × 23', async () => {
      const { call, find } = await open();
      await call('desktop_launch', { app: 'Calculator' });
      const window = await rig.window('Calculator');
      await expect.poll(() => find('7 button', 'calculator')).toBeDefined();
      for (const key of '17×23=') await call('desktop_click', { ref: await find(`${key} button`, 'calculator') });
      // Read by another accessibility client than the product's.
      await expect.poll(async () => (await window.widgets()).map(({ text }) => text)).toContain('391');
      expect(await call('desktop_snapshot', { app_name: 'calculator' })).toContain('391');
      await call('desktop_key', { key: 'q', modifiers: ['ctrl'] });
      await window.closed();
    });

    test.for(TOOLKITS)('fills in and saves a form in %s', async (toolkit, { onTestFinished }) => {
      const { call, find } = await open();
      const form = formApp(toolkit);
      const app = rig.spawn(form.argv);
      onTestFinished(() => void app.kill());
      await rig.window(form.title);
      await expect.poll(() => find('save button').catch(() => {})).toBeDefined();
      await call('desktop_type', { ref: await find('name field'), text: TEXT });
      await call('desktop_type', { ref: await find('notes'), text: `${TEXT}\nSpaß À` });
      await call('desktop_click', { ref: await find('subscribe checkbox') });
      await call('desktop_click', { ref: await find('save button') });
      await expect.poll(() => form.state().saved).toEqual({ name: TEXT, notes: `${TEXT}\nSpaß À`, subscribed: true });
    });
  },
);
