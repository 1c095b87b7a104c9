import { createHash } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { configFile } from '../helpers/files.ts';
import { isRunning } from '../helpers/processes.ts';
import { connect, startServer } from '../helpers/server.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formApp, formNeeds } from '../rigs/apps/index.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const builtins = { desktop: { exec: true } };

describeNeeding('desktop_exec', { ...x11Needs, ...formNeeds }, () => {
  let rig;
  beforeAll(async () => {
    rig = await startX11();
    return rig.stop;
  });

  function scripting(client) {
    async function call(name, args) {
      const result = await client.callTool({ name, arguments: args });
      return { ...result, isError: result.isError ?? false, text: result.content[0].text };
    }
    return { client, call, exec: (code, timeout) => call('desktop_exec', { code, timeout }) };
  }
  const open = async () => scripting(await connect('stdio-2025', configFile({ builtins }), { env: rig.env }));

  async function openForm(exec, onTestFinished) {
    const form = formApp('gtk3');
    const app = rig.spawn(form.argv);
    onTestFinished(() => void app.kill());
    await expect
      .poll(
        async () =>
          (await exec('const w = await desktop.window("Form gtk3"); await w.wait_for({name: "Save"})')).isError,
      )
      .toBe(false);
    return form;
  }

  test('is offered only with exec: true', async () => {
    const client = await connect('stdio-2025', configFile({ builtins: { desktop: {} } }), { env: rig.env });
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect([names.includes('desktop_click'), names.includes('desktop_exec')]).toEqual([true, false]);
  });

  test('variables last until a reset, and errors do not cost them', async () => {
    const { exec, call } = await open();
    expect((await exec('const a = await Promise.resolve(2); console.log("a is", a, { b: 1 })')).text).toBe(
      'a is 2 { b: 1 }',
    );
    expect(await exec('print("before"); null.x')).toMatchObject({
      isError: true,
      text: expect.stringMatching(/^before\nTypeError/),
    });
    expect((await exec('if (')).text).toMatch(/^SyntaxError/);
    expect((await exec('a + 1')).text).toBe('3');
    expect((await exec('const a = 5; a')).text).toBe('5');
    await call('desktop_reset');
    expect((await exec('a')).text).toBe('ReferenceError: a is not defined');
  });

  test('console.dir prints, and display refuses what is no image', async () => {
    const { exec } = await open();
    expect((await exec('console.dir({ a: { b: 1 } }, { depth: 0 })')).text).toBe('{ a: [Object] }');
    for (const image of ['', '"a.png"', '{ png: "!!", area: {} }']) {
      expect((await exec(`await display(${image})`)).text).toBe('Error: display takes what desktop.capture gives.');
    }
  });

  test('each caller has their own variables', async () => {
    const secrets = ['a'.repeat(40), 'b'.repeat(40)];
    const tokens = secrets.map((secret) => ({
      name: secret[0],
      sha256: createHash('sha256').update(secret).digest('hex'),
    }));
    const server = await startServer(configFile({ builtins, auth: { tokens } }), { env: rig.env });
    const [first, second] = await Promise.all(
      secrets.map(async (secret) =>
        scripting(await connect('http-2026', server, { headers: { Authorization: `Bearer ${secret}` } })),
      ),
    );
    await first.exec('let mine = 1');
    expect([(await first.exec('typeof mine')).text, (await second.exec('typeof mine')).text]).toEqual([
      'number',
      'undefined',
    ]);
  });

  test('output is bounded, and so is the deadline', async () => {
    const { exec } = await open();
    const { text } = await exec('for (let i = 0; i < 100000; i++) console.log("123456789")');
    expect(text).toMatch(/\[\.\.\. 967232 more bytes were printed and cut\]$/);
    expect((await exec('1', 61)).text).toContain('must be at most 60');
    expect((await exec('console.log("so far"); for (;;);', 2)).text).toMatch(
      /^so far\nThe script was stopped at its deadline of 2 s/,
    );
  });

  test.each(['desktop_cancel', "the gateway's death"])('%s ends an endless loop', async (how) => {
    const { exec, call } = await open();
    const [pid, gateway] = (await exec('`${process.pid} ${process.ppid}`')).text.split(' ').map(Number);
    const marker = `${rig.env.HOME}/looping-${pid}`;
    const looping = exec(`require("fs").writeFileSync("${marker}", ""); for (;;);`, 60).catch(() => {});
    await expect.poll(() => rig.run(['ls', marker]).catch(() => '')).toContain('looping');
    if (how === 'desktop_cancel') {
      expect((await call('desktop_cancel')).text).toBe('The script was stopped.');
      expect((await looping).text).toContain('cancelled');
      expect((await exec('1 + 1')).text).toBe('2');
    } else process.kill(gateway, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('the whole API operates a form', async ({ onTestFinished }) => {
    const { exec } = await open();
    const form = await openForm(exec, onTestFinished);
    const { text, content, isError } = await exec(
      `
      await w.configure({ x: 100, y: 60, width: 500 });
      await w.focus();
      await w.observe();
      const { area } = await w.info();
      const inside = async (name) => { const { area: at } = await w.find({ name }); return [at.x - area.x + 20, at.y - area.y + 10]; };
      const name = await w.find({ name: "Name" });
      await name.set_value("one two");
      await w.click(...(await inside("Name")));
      await name.select_text("two");
      await w.type_text("Grüße");
      await w.press_key("Ctrl+End");
      await desktop.type_text("!");
      await desktop.window("Form gtk3").find({ name: "Amount" }).set_value(7);
      await w.element((await w.find({ name: "Subscribe" })).ref).click();
      await w.wait_for({ name: "Subscribe", checked: true, timeout: 10 });
      const [x, y] = await inside("Canvas");
      await w.drag([[x, y], [x + 30, y + 20]], { duration: 0.1 });
      const [rowX, rowY] = await inside("Rows");
      await w.scroll("down", { steps: 3, x: rowX, y: rowY });
      await desktop.observe({ screenshot: false });
      await desktop.move(area.x + 5, area.y + 5);
      display(desktop.capture([10, 20, 30, 40]));
      w.find({ name: "Save", role: "push button" }).click();
      console.log(area.width, (await desktop.windows()).length, (await desktop.apps()).length > 0)`,
      60,
    );
    expect({ isError, text }).toMatchObject({ isError: false, text: expect.stringContaining('500 1 true') });
    expect(text).toContain('Image 2: 30x40 of the desktop from (10, 20), at scale 1.');
    expect(content.map(({ type }) => type)).toEqual(['text', 'image', 'image']);
    await expect
      .poll(form.state)
      .toMatchObject({ amount: 7, drag: [30, 20], saved: { name: 'one Grüße!', subscribed: true } });
    expect(form.state().scroll).toBeGreaterThan(0);
    await exec('await w.close()');
    await expect.poll(async () => (await exec('(await desktop.windows()).length')).text).toBe('0');
  });

  test('a failed step that was not awaited stops the steps after it', async ({ onTestFinished }) => {
    const { exec } = await open();
    const form = await openForm(exec, onTestFinished);
    expect((await exec('w.find({ name: "Twin" }).click(); w.find({ name: "Subscribe" }).click(); 0')).isError).toBe(
      true,
    );
    await exec('await w.find({ name: "Save" }).click()');
    await expect.poll(() => form.state().saved?.subscribed).toBe(false);
  });

  test('killing the worker in the middle of a drag releases the button', async ({ onTestFinished }) => {
    const { exec } = await open();
    const form = await openForm(exec, onTestFinished);
    const { text } = await exec(
      `
      await desktop.observe();
      const { area: { x, y } } = await w.find({ name: "Canvas" });
      setTimeout(() => process.kill(process.pid, "SIGKILL"), 3000);
      await desktop.drag([[x + 10, y + 10], [x + 310, y + 10]], { duration: 30 })`,
      60,
    );
    expect(text).toContain("The script's process ended");
    await expect.poll(() => form.state().drag?.[0]).toBeLessThan(300);
  });
});
