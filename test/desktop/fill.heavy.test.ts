import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { formNeeds, TOOLKITS } from '../rigs/apps/index.ts';
import { showForm, startOperator } from '../rigs/apps/operator.ts';
import { startX11, x11Needs } from '../rigs/x11.ts';

describeNeeding('filling and reading forms', { ...x11Needs, ...formNeeds }, () => {
  let desktop, client, act, refusal;
  beforeAll(async () => {
    desktop = await startX11();
    ({ client, act, refusal } = await startOperator(desktop.env));
  });
  afterAll(async () => {
    await client?.close();
    await desktop?.stop();
  });

  /** Gives a poll of what the program has printed. */
  async function show(...argv) {
    const child = desktop.spawn(argv);
    onTestFinished(() => void child.kill());
    let printed = '';
    child.stdout.on('data', (text) => {
      printed += text;
    });
    await act('wait', { window: 'Choice', role: 'combo box', timeout: 40 });
    return expect.poll(() => printed);
  }

  test.each(TOOLKITS)('one call fills a form in %s, and a reading has all but its password', async (toolkit) => {
    const form = await showForm(desktop, toolkit);
    onTestFinished(form.stop);
    const window = form.title;
    await act('wait', { window, name: 'Save', timeout: 40 });
    const notes = `${'A long note. '.repeat(50)}\nThe end`;
    const fields = { Name: 'Grüße', Password: 'hunter2', Amount: 42, Notes: notes, Subscribe: true };
    expect(await act('fill', { window, fields, click: 'Save' })).toContain('Filled 5 of 5 fields.\nClicked');
    await form.field('saved').toEqual({ name: 'Grüße', notes, subscribed: true });
    expect(form.state()).toMatchObject({ password: 'hunter2', amount: 42 });
    await act('fill', { window, fields: { Subscribe: 'true' } });
    expect(form.state().subscribed).toBe(true);
    expect(await refusal('fill', { window, fields: { Subscribe: 'maybe' } })).toContain('Give true or false');
    const text = await act('read', { window });
    expect(text).toContain(notes);
    expect(text).not.toContain('hunter2');
  });

  test('in GTK 3, a label that only stands beside a field names it', async () => {
    const fields = ['--add-entry=Name', '--add-entry=City', '--add-combo=Country', '--combo-values=Chile|Norway|Peru'];
    const printed = await show('zenity', '--forms', '--title=Choice', ...fields);
    await act('fill', { window: 'Choice', fields: { City: 'Lima', Name: 'ops', Country: 'peru' }, click: 'OK' });
    await printed.toBe('ops|Lima|Peru\n');
  });

  test('a label names its field, although a drop-down list shows the same word', async () => {
    const fields = ['--add-combo=Order', '--combo-values=By title|By date', '--add-entry=Title'];
    const printed = await show('zenity', '--forms', '--title=Choice', ...fields);
    await act('fill', { window: 'Choice', fields: { Order: 'By title', Title: 'Notes' }, click: 'OK' });
    await printed.toBe('By title|Notes\n');
  });

  test('an option is chosen in Qt', async () => {
    const printed = await show('kdialog', '--title', 'Choice', '--combobox', 'Country', 'Chile', 'Norway', 'Peru');
    await act('fill', { window: 'Choice', fields: { Country: 'Norway' }, click: 'OK' });
    await printed.toBe('Norway\n');
  });

  test("in Qt, a field goes by the label beside it or its tooltip, and not by its group's title or a button", async () => {
    const printed = await show('/usr/bin/python3', '-B', join(import.meta.dirname, '../rigs/apps/qt_labels.py'));
    await act('fill', { window: 'Choice', fields: { Find: 'pear', 'Tab size': 8, 'Match case': true } });
    await printed.toMatch(/^pear\n8\nTrue\n$/);
    expect(await act('snapshot')).toContain('[checkbox] "Match case"');
  });

  test('an option is chosen in GTK 4, which lists none until it is open', async () => {
    const printed = await show('/usr/bin/python3', '-B', join(import.meta.dirname, '../rigs/apps/gtk4_choice.py'));
    expect(await refusal('fill', { window: 'Choice', fields: { Country: 'Narnia' } })).toContain('"Norway", "Peru"');
    await act('fill', { window: 'Choice', fields: { Country: 'Peru' } });
    await printed.toMatch(/Peru\n$/);
    const noSeason = await refusal('fill', { window: 'Choice', fields: { Season: 'Monsoon' } });
    expect(noSeason).toContain('Its options: "Spring", "Summer", "Winter".');
    await act('fill', { window: 'Choice', fields: { Season: 'Winter' } });
    await printed.toMatch(/Winter\n$/);
    const read = expect.poll(() => act('read', { window: 'Choice' }));
    await read.toMatch(/\[combo box Country: Peru\].*\[combo box Season: Winter\]/s);
  });

  test('a GTK 4 list that has only its rows in view is not passed off as whole', async () => {
    await show('/usr/bin/python3', '-B', join(import.meta.dirname, '../rigs/apps/gtk4_lists.py'));
    await act('wait', { window: 'Choice', name: 'Many 1', role: 'label', timeout: 40 });
    const ref = /(ref_\d+): \[list\] "Many"/.exec(await act('snapshot'))[1];
    const calls = [['snapshot'], ['read', { window: 'Choice' }], ['read', { ref }], ['find', { query: 'Many 390' }]];
    for (const [tool, args] of calls) {
      expect(await act(tool, args)).toContain(`Of ${ref}, only the rows in view can be read`);
    }
  });

  test('an option is chosen that GTK 4 makes only once the list has come near it', async () => {
    const printed = await show('/usr/bin/python3', '-B', join(import.meta.dirname, '../rigs/apps/gtk4_lists.py'));
    await act('fill', { window: 'Choice', fields: { Zone: 'Zone 210' } });
    await printed.toBe('Zone 210\n');
  });

  test.each([
    [{}, 'Give 1 to 50'],
    [Object.fromEntries(Array.from({ length: 51 }, (_, index) => [`field ${index}`, ''])), 'has 51 entries'],
    [{ Name: null }, 'is not text, a number, true or false'],
    [{ ref_99999: 'x' }, 'Filled 0 of 1 fields'],
  ])('bad fields are refused: %#', async (fields, message) => {
    expect(await refusal('fill', { fields })).toContain(message);
  });
});
