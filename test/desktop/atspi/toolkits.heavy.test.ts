import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openAccessibility } from '../../../src/desktop/atspi/index.ts';
import { Link } from '../../../src/desktop/atspi/link.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { formApp, formNeeds, TOOLKITS } from '../../rigs/apps/index.ts';
import { startX11, x11Needs } from '../../rigs/x11.ts';
import { appOf, flatten, signal, trapsApp } from './helpers.ts';

const TEXT = 'Grüße 🙂 漢字';

describeNeeding('accessibility', { ...x11Needs, ...formNeeds }, () => {
  let rig;
  let atspi;
  beforeAll(async () => {
    rig = await startX11();
    atspi = openAccessibility(rig.env);
  });
  afterAll(async () => {
    await atspi.close();
    await rig.stop();
  });

  function watchCalls() {
    const spy = vi.spyOn(Link.prototype, 'call');
    onTestFinished(() => spy.mockRestore());
    return (address) =>
      spy.mock.calls
        .filter(([to]) => to.bus === address.bus && (!address.path || to.path === address.path))
        .map(([, method]) => method.member);
  }

  describe.each(TOOLKITS)('a form in %s', (toolkit) => {
    let form;
    let app;
    const at = async (name) => (await app.find(name)).address;
    beforeAll(async () => {
      form = formApp(toolkit);
      app = await appOf(atspi, rig.spawn(form.argv), 'Save');
      return () => app.child.kill('SIGKILL');
    });

    test('has the same roles and states', async () => {
      expect((await app.tree()).cut).toBeUndefined();
      expect(await app.find('Save')).toMatchObject({ role: 'push button', states: ['focusable'] });
      expect((await app.find('Locked')).states).toContain('disabled');
      expect((await app.find('Subscribe')).states).toEqual(['focusable', 'checkable']);
      expect((await app.find('Notes')).states).toEqual(expect.arrayContaining(['editable', 'multiline']));
      expect(flatten((await app.tree()).root).filter(({ name }) => name.startsWith('Gtk'))).toEqual([]);
    });

    test('gives extents at which a click lands', async () => {
      const { id } = await rig.window(form.title);
      const { address, extents } = await app.find('Subscribe');
      await rig.run(['xdotool', 'mousemove', '-w', id, `${extents.x + 8}`, `${extents.y + 8}`, 'click', '1']);
      await expect.poll(() => form.state().subscribed).toBe(true);
      expect(await atspi.read(address, signal)).toMatchObject({ extents, states: expect.arrayContaining(['checked']) });
    });

    test.each([
      ['Name', 'name'],
      ['Notes', 'notes'],
    ])('edits %s by characters', async (name, field) => {
      const address = await at(name);
      expect(await atspi.setText(address, TEXT, signal)).toBe(true);
      expect(await atspi.readText(address, signal)).toBe(TEXT);
      expect(await atspi.selectText(address, 8, 9, signal)).toBe(true);
      expect(await atspi.insertText(address, 'é🙂', signal)).toBe(true);
      expect(await atspi.insertText(address, '!', signal)).toBe(true);
      await expect.poll(() => form.state()[field]).toBe('Grüße 🙂 é🙂!字');
      await expect(atspi.setText(address, 'a\0b', signal)).rejects.toThrow('NUL');
    });

    test('fills in a password and never asks for it', async () => {
      const address = await at('Password');
      const calls = watchCalls();
      expect(await atspi.setText(address, 'hunter2', signal)).toBe(true);
      await expect.poll(() => form.state().password).toBe('hunter2');
      expect(await atspi.readText(address, signal)).toBeUndefined();
      expect(await atspi.read(address, signal)).toMatchObject({ role: 'password text', text: undefined });
      expect(JSON.stringify(await app.tree({ includeHidden: true }))).not.toContain('hunter2');
      expect(calls(address)).toContain('GetRole');
      expect(calls(address).filter((member) => /^Get(Text|String)/.test(member))).toEqual([]);
    });

    test('acts, and says what a widget cannot do', async () => {
      const save = await app.find('Save');
      expect(await atspi.doAction(save.address, 'explode', signal)).toBe(false);
      expect(await atspi.setText(save.address, 'x', signal)).toBe(false);
      expect(await atspi.setValue(save.address, 1, signal)).toBe(false);
      expect(await atspi.doAction(save.address, save.actions[0], signal)).toBe(true);
      expect(await atspi.setValue(await at('Amount'), 42, signal)).toBe(true);
      await expect.poll(form.state).toMatchObject({ saved: {}, amount: 42 });
      expect(await atspi.grabFocus(await at('Notes'), signal)).toBe(toolkit !== 'gtk4');
      expect(typeof (await atspi.scrollIntoView(save.address, signal))).toBe('boolean');
      expect((await atspi.ancestors(save.address, signal)).at(-1)).toEqual(app.address);
    });

    test('says why a tree is partial', async () => {
      const few = await app.tree({ maxNodes: 5 });
      expect([few.cut, flatten(few.root).length]).toEqual(['nodes', 5]);
      const shallow = await app.tree({ maxDepth: 1 });
      expect(shallow).toMatchObject({ cut: 'depth', root: { children: [{ name: form.title, children: [] }] } });
    });

    test('reports events', async () => {
      const buses = new Set();
      onTestFinished(await atspi.onEvent((bus) => buses.add(bus), signal));
      await atspi.setText(await at('Name'), 'changed', signal);
      await expect.poll(() => buses.has(app.address.bus)).toBe(true);
    });

    test('costs a deadline and one question when frozen, and recovers', async () => {
      const save = await at('Save');
      app.child.kill('SIGSTOP');
      expect(await app.tree({ deadlineMs: 200 })).toEqual({ cut: 'time' });
      const calls = watchCalls();
      for (let round = 0; round < 3; round++) expect((await app.tree({ deadlineMs: 20 })).cut).toBe('time');
      const listed = await atspi.applications(signal);
      expect(listed).toContainEqual({ address: app.address, pid: app.child.pid, name: 'python3', responsive: false });
      await expect(atspi.doAction(save, 'click', AbortSignal.timeout(20))).rejects.toThrow('timeout');
      expect(calls({ bus: app.address.bus })).toEqual([]);
      app.child.kill('SIGCONT');
      expect((await app.tree()).cut).toBeUndefined();
    });

    test('is gone once it has ended', async () => {
      const save = await at('Save');
      app.child.kill('SIGKILL');
      await expect.poll(() => atspi.read(save, signal)).toBeUndefined();
      expect(await app.tree()).toEqual({});
    });
  });

  describe.each(['gtk3', 'gtk4'])('traps in %s', (toolkit) => {
    let app;
    beforeAll(async () => {
      app = await appOf(atspi, rig.spawn(trapsApp(toolkit)), 'Inner');
      return () => app.child.kill('SIGKILL');
    });

    test('never asks for the text of an entry that hides it', async () => {
      const calls = watchCalls();
      expect(JSON.stringify(await app.tree({ includeHidden: true, maxNodes: 100 }))).not.toContain('hunter2');
      const [masked, crossed] = [await app.find('Masked'), await app.find('Crossed')];
      expect(masked.role).toBe('password text');
      expect(await atspi.readText(masked.address, signal)).toBeUndefined();
      expect(await atspi.readText(crossed.address, signal)).not.toBe('hunter2');
      expect([...calls(masked.address), ...calls(crossed.address)]).not.toContain('GetText');
    });

    test('knows labels, read-only entries and disabled containers', async () => {
      expect(flatten((await app.tree()).root).find(({ text }) => text === 'Oslo').name).toBe('City');
      expect(await atspi.setText((await app.find('Fixed')).address, 'x', signal)).toBe(false);
      const inner = await app.find('Inner');
      expect(inner.states).toContain('disabled');
      expect((await atspi.read(inner.address, signal)).states).toContain('disabled');
    });

    if (toolkit !== 'gtk3') return;

    test('reads only the part of a huge table that is in view', async () => {
      await vi.waitFor(() => app.find('Cell 15000'), { timeout: 30_000 });
      const calls = watchCalls();
      const { root, cut } = await app.tree();
      expect(cut).toBeUndefined();
      expect(flatten(root).map(({ name }) => name)).toContain('Heading');
      expect(calls({ bus: app.address.bus }).length).toBeLessThan(1500);
      const all = await app.tree({ includeHidden: true, maxNodes: 50 });
      expect([all.cut, flatten(all.root).length]).toEqual(['nodes', 50]);
    });
  });
});
