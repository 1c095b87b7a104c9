import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { connect } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../../rigs/apps/index.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';

describeNeeding('text for the desktop, in the audit file', { ...x11Needs, ...formNeeds }, () => {
  let rig;
  let form;

  beforeAll(async () => {
    rig = await startX11();
    form = formApp(TOOLKITS[0]);
    rig.spawn(form.argv);
    return () => rig.stop();
  });

  async function desktop(options) {
    const config = configFile({ builtins: { desktop: options }, audit: { file: 'audit.jsonl', outputBytes: 4096 } });
    const client = await connect('stdio-2025', config, { env: rig.env });
    const audit = () => readFileSync(join(config, '../audit.jsonl'), 'utf8');
    /** The call's arguments as recorded. */
    async function recorded(name, args, isError = false) {
      const result = await client.callTool({ name: `desktop_${name}`, arguments: args });
      expect(result.isError ?? false, result.content[0].text).toBe(isError);
      return JSON.parse(audit().trim().split('\n').at(-1)).arguments;
    }
    await recorded('wait', { window: form.title, name: 'Save', role: 'button', timeout: 40 });
    return { recorded, audit, window: form.title };
  }

  test('is masked where it may have gone to a password field', async () => {
    const { recorded, audit, window } = await desktop({});
    const type = async (args, isError) => (await recorded('type', { window, ...args }, isError)).text;
    expect(await type({ element: 'name field', text: 'Ada' })).toBe('Ada');
    expect(await type({ element: 'password field', text: 'hunter' })).toBe('[secret]');
    expect(await type({ text: 'focused' })).toBe('[secret]');
    await expect.poll(form.state).toMatchObject({ name: 'Ada', password: 'hunterfocused' });
    expect(await type({ ref: 'ref_9999', text: 'hunter' }, true)).toBe('[secret]');
    expect((await recorded('fill', { window, fields: { Name: 'Ada' } })).fields).toEqual({ Name: 'Ada' });
    expect((await recorded('fill', { window, fields: { Name: 'Ada', Password: 'hunter' } })).fields).toBe('[secret]');
    expect(audit()).not.toContain('hunter');
  });

  test('is all masked with maskText', async () => {
    const { recorded, audit, window } = await desktop({ maskText: true });
    expect((await recorded('type', { window, element: 'name field', text: 'private' })).text).toBe('[secret]');
    expect(await recorded('clipboard', { action: 'set', text: 'private' })).toEqual({
      action: 'set',
      text: '[secret]',
    });
    await recorded('clipboard', { action: 'get' });
    expect(audit()).not.toContain('private');
  });
});
