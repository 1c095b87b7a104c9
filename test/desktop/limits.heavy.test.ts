import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { openConnection } from '../../src/desktop/x11/connect.ts';
import { hashToken } from '../../src/support/token-hash.ts';
import { tempFolder } from '../helpers/files.ts';
import { connect, startServer } from '../helpers/server.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { formNeeds } from '../rigs/apps/index.ts';
import { desktopConfig, operatorOf, showForm, startOperator } from '../rigs/apps/operator.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

const builtins = { desktop: { exec: true } };

describeNeeding("the desktop's limits", { ...x11Needs, ...formNeeds }, () => {
  let desktop, form, client, act, refusal, ref;
  beforeAll(async () => {
    desktop = await startX11();
    form = await showForm(desktop, 'gtk3');
    ({ client, act, refusal, ref } = await startOperator(desktop.env, { builtins }));
  });
  afterAll(async () => {
    await client?.close();
    await desktop?.stop();
  });

  /** That many callers of one gateway. */
  async function callers(count) {
    const secrets = Array.from({ length: count }, (_, index) => String(index).padStart(40, 'x'));
    const tokens = secrets.map((secret, index) => ({ name: `caller${index}`, sha256: hashToken(secret) }));
    const server = await startServer(desktopConfig(desktop.env, { builtins, auth: { tokens } }), { env: desktop.env });
    const as = (secret) => connect('http-2026', server, { headers: { Authorization: `Bearer ${secret}` } });
    return (await Promise.all(secrets.map(as))).map(operatorOf);
  }

  test('20,000 characters are typed, however many UTF-16 units they take, and one more is refused', async () => {
    const text = `🙂${'a'.repeat(98)}\n`.repeat(200);
    const notes = await ref('"Notes"');
    expect(await refusal('type', { ref: notes, text: `${text}a` })).toContain('at most 20000 characters');
    expect(await refusal('exec', { code: 'await desktop.type_text("a".repeat(20001))' })).toContain('than 20000');
    await act('type', { ref: notes, text });
    await form.field('notes').toBe(text);
  });

  test('the clipboard takes 1 MiB, and no more', async () => {
    const text = 'a'.repeat(1024 * 1024);
    expect(await act('clipboard', { action: 'set', text })).toBe('The clipboard now holds the text.');
    expect(await refusal('clipboard', { action: 'set', text: `ß${text.slice(1)}` })).toContain('limited to 1 MiB');
  });

  test('a screenshot is scaled down past 1,568 pixels', async () => {
    const shim = `#!/bin/sh\nPATH=\${PATH#*:} exec Xvfb "$@" -screen 0 1569x400x24\n`;
    vi.stubEnv('PATH', `${tempFolder({ 'bin/Xvfb': shim })}/bin:${process.env.PATH}`);
    const wide = await startX11().finally(vi.unstubAllEnvs);
    onTestFinished(wide.stop);
    const own = await startOperator(wide.env, { builtins });
    const code = 'await display(desktop.capture([0, 0, 1568, 400])); await desktop.observe()';
    const [{ text }, ...images] = (await own.client.callTool({ name: 'desktop_exec', arguments: { code } })).content;
    expect(images.map(({ data }) => Buffer.from(data, 'base64').readUInt32BE(16))).toEqual([1568, 1568]);
    expect(text).toMatch(/1568x400 .* at scale 1\.\n.*1569x400 desktop pixels, origin 0,0, scale 0\.9994\./s);
  });

  test('a script shows 8 images, and the ninth is an error', async () => {
    const code = 'for (let shown = 0; shown < 9; shown++) await display(desktop.capture([0, 0, 1, 1]))';
    const { content, isError } = await client.callTool({ name: 'desktop_exec', arguments: { code } });
    expect([isError, content.filter(({ type }) => type === 'image').length]).toEqual([true, 8]);
    expect(content[0].text).toMatch(/\nError: A script may show at most 8 images\.$/);
  });

  test('a script may fill most of 512 MiB, and past that it is stopped', async () => {
    const keep = (mib) => `for (let mib = 0; mib < ${mib}; mib++) kept.push(Array(2 ** 17).fill(0.5)); kept.length`;
    expect(await act('exec', { code: `var kept = []; ${keep(448)}` })).toBe('448');
    expect(await refusal('exec', { code: keep(320) })).toContain('ran out of memory');
    expect(await act('exec', { code: 'typeof kept' })).toBe('undefined');
  });

  test('32 callers keep their refs, and the least recent loses them and its border to the next', async () => {
    const observer = await openConnection(desktop.env);
    onTestFinished(() => observer.close());
    const windowCount = async () => (await observer.ask('QueryTree', observer.root)).children.length;
    const [first, second, last, ...others] = await callers(33);
    const [kept, lost] = [await first.ref('"Save"'), await second.ref('"Save"')];
    await second.act('target_window', { window: form.title });
    const withBorder = await windowCount();
    for (const other of others) await other.act('status');
    expect(await first.act('snapshot', { ref: kept })).toContain('"Save"');
    await last.act('status');
    await expect.poll(windowCount).toBe(withBorder - 1);
    expect(await second.refusal('snapshot', { ref: lost })).toContain('Unknown ref');
  });

  test('8 callers keep their variables, and the least recent loses them to the next', async () => {
    const [first, second, last, ...others] = await callers(9);
    for (const caller of [first, second, ...others]) await caller.act('exec', { code: 'var mine = 1' });
    expect(await first.act('exec', { code: 'typeof mine' })).toBe('number');
    await last.act('exec', { code: '0' });
    expect(await second.act('exec', { code: 'typeof mine' })).toBe('undefined');
  });

  test('callers who are refused do not push out a running script', async () => {
    const [first, ...others] = await callers(9);
    const code = 'await desktop.find({ name: "Name" }).set_value("begun"); await new Promise(() => {})';
    const running = first.refusal('exec', { code, timeout: 60 });
    await form.field('name').toBe('begun');
    const refusals = await Promise.all(others.map((other) => other.refusal('exec', { code: '0' })));
    expect(refusals).toEqual(others.map(() => expect.stringContaining('Another caller is using this desktop')));
    expect(await first.act('cancel')).toBe('The script was stopped.');
    expect(await running).toContain('cancelled');
  });
});
