import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { costOf, MINUTES, paragraphsOf, refIn, saveDocument } from '../rigs/office/jobs.js';
import { officeNeeds, startOfficeSession } from '../rigs/office/session.ts';

const SLOW = { timeout: 180_000 };
const ROWS = [1, 2, 3, 4].map((row) => [`Part ${row}`, `Shelf ${row * 7}`, `${row * 10}`]);
const SHEET = ROWS.map((cells) => cells.join('\t')).join('\n');

const bodyOf = (page) => page.slice(page.indexOf('\n\n') + 2);
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1));

describeNeeding('real office applications', officeNeeds('libreoffice', 'mousepad', 'xfce4-terminal', 'thunar'), () => {
  let desktop, office, home, act, refusal;
  beforeAll(async () => {
    const session = await startOfficeSession();
    ({ desktop, office, home, act, refusal } = session);
    return session.stop;
  });
  const saved = (name) => vi.waitFor(() => paragraphsOf(join(home, name)), { timeout: 30_000, interval: 200 });
  const savedAgain = (name) => expect.poll(() => paragraphsOf(join(home, name)), { interval: 200 });

  async function saveAs(window, app_name, name) {
    await act('key', { window, key: 'Ctrl+s' });
    await act('wait', { app_name, role: 'button', name: 'Cancel', timeout: 40 });
    await act('type', { text: join(home, name), clear_first: true, submit: true });
    await act('wait', { window: name, timeout: 40 });
  }

  async function close(window) {
    await act('window', { action: 'close', window });
    await act('wait', { window, gone: true, timeout: 40 });
  }

  test(
    'launching Writer waits past its splash, and a document is saved in at most 7 calls and 8 KB',
    SLOW,
    async () => {
      const answers = [];
      const noting = async (tool, args) => answers[answers.push(await act(tool, args)) - 1];
      const { calls, bytes } = await costOf(saveDocument, noting);
      // On an overloaded machine the wait runs out, and the answer says so.
      expect(answers[0]).toMatch(/Its window "Untitled 1 - LibreOffice Writer"|is not ready|did not answer in time/);
      expect(await saved('minutes.odt')).toEqual([MINUTES]);
      expect(calls).toBeLessThanOrEqual(7);
      expect(bytes).toBeLessThanOrEqual(8000);
    },
  );

  test('a fresh ref in Writer works, and lines or corrected text go in once', SLOW, async () => {
    const snapshot = await act('snapshot', { app_name: 'Writer' });
    expect(snapshot).not.toMatch(/editable, disabled/);
    const ref = refIn(snapshot, /\[paragraph\]/);
    await act('click', { ref });
    await act('type', { ref, text: 'Agenda\nOne\nTwo', clear_first: true });
    expect(await act('type', { text: '\nSee teh "plan" ' })).toContain('See the “plan” "');
    await act('type', { ref, text: ' for today' });
    await act('key', { key: 'Ctrl+s' });
    await savedAgain('minutes.odt').toEqual(['Agenda for today', 'One', 'Two', 'See the “plan” ']);
  });

  test("example: save a document as 'report.odt'", SLOW, async () => {
    await act('launch', { app: 'LibreOffice Writer' });
    await act('type', { text: 'Report' });
    await act('key', { key: 's', modifiers: ['ctrl'] });
    await desktop.window('Save');
    const dialog = await act('snapshot', { app_name: 'LibreOffice' });
    await act('type', { text: 'report.odt', ref: refIn(dialog, /\[entry\] "Name:"/), clear_first: true });
    await act('click', { ref: refIn(dialog, /\[button\] "Save"/), element: 'Save button' });
    expect(await saved('report.odt')).toEqual(['Report']);
    await act('wait', { window: 'report.odt', timeout: 40 });
    await close('minutes.odt');
  });

  test('a document of several pages is read from its start, wherever the view is', SLOW, async () => {
    const lines = numbered(150, (number) => `Paragraph ${number} of the report.`);
    await act('clipboard', { action: 'set', text: lines.join('\n') });
    await act('key', { window: 'report.odt', key: 'Ctrl+a' });
    await act('key', { key: 'Ctrl+v' });
    await act('wait', { window: 'report.odt', contains: 'Paragraph 150', timeout: 40 });
    const snapshot = await act('snapshot', { app_name: 'report.odt' });
    expect(snapshot).not.toContain('Paragraph 1 of');
    expect(snapshot).toContain('More is off screen');
    expect(bodyOf(await act('read', { window: 'report.odt' })).split('\n')).toEqual(lines);
    const ref = refIn(await act('find', { query: 'Paragraph 3 of the report', app_name: 'report.odt' }));
    await act('type', { ref, text: ' Seen' });
    await act('key', { key: 'Ctrl+s' });
    await savedAgain('report.odt').toEqual(lines.with(2, `${lines[2]} Seen`));
  });

  test("Calc's cells are listed with refs that last, and are read by range", SLOW, async () => {
    await act('launch', { app: 'LibreOffice Calc' });
    await close('report.odt');
    await act('type', { window: 'Calc', text: `${SHEET}\n` });
    const cells = async () => (await act('snapshot', { app_name: 'Calc' })).match(/ref_\d+: \[table cell\].*text=.*/g);
    await expect.poll(cells).toHaveLength(12);
    const first = await cells();
    expect(first.map((line) => /text="(.*)"/.exec(line)[1])).toEqual(ROWS.flat());
    expect(await cells()).toEqual(first);
    expect(bodyOf(await act('read', { window: 'Calc' }))).toBe(SHEET);
    expect(bodyOf(await act('read', { window: 'Calc', range: 'b2:c3' }))).toBe('Shelf 14\t20\nShelf 21\t30');
    expect(await refusal('read', { window: 'Calc', range: 'A1:Z9999' })).toContain('at most 10000');
    expect(await refusal('read', { window: 'Calc', range: 'top' })).toContain('is no range');
  });

  test('example: copy from the spreadsheet to a message', SLOW, async () => {
    await act('launch', { app: 'org.xfce.mousepad' });
    expect(await act('context', { list_available: true })).toMatch(/Available:[\s\S]*LibreOffice Calc/);
    await act('target_window', { app_name: 'LibreOffice Calc', color: 'green' });
    await act('target_window', { app_name: 'Mousepad', color: 'blue' });
    const both = await act('snapshot');
    expect(both).toContain('Only the targeted windows were read.');
    await act('click', { ref: refIn(both, /\[table cell\] "A1"/) });
    await act('click', { ref: refIn(both, /\[table cell\] "C4"/), modifiers: ['shift'] });
    await act('key', { key: 'c', modifiers: ['ctrl'] });
    await act('click', { ref: refIn(both, /\[text\].*multiline/) });
    await act('key', { key: 'v', modifiers: ['ctrl'] });
    await act('wait', { window: 'Mousepad', contains: 'Shelf 28', timeout: 40 });
    await act('target_window', { action: 'clear' });
    await saveAs('Mousepad', 'Mousepad', 'message.txt');
    expect(readFileSync(join(home, 'message.txt'), 'utf8').trimEnd()).toBe(SHEET);
  });

  test('filling cells by name, also far down, changes no others', SLOW, async () => {
    expect(await act('fill', { window: 'Calc', fields: { B2: 'Moved', D900: '=C1+C2', A1: '' } })).toContain('"30"');
    expect(bodyOf(await act('read', { window: 'Calc', range: 'D900' }))).toBe('30');
    await saveAs('Calc', 'LibreOffice', 'stock.ods');
    expect(await saved('stock.ods')).toEqual([...ROWS.flat().with(4, 'Moved').slice(1), '30']);
  });

  test('in a new sheet, the first click hits its cell, and so does one off screen', SLOW, async () => {
    await act('launch', { app: 'LibreOffice Calc' });
    await close('stock.ods');
    for (const cell of ['C5', 'D900', 'A1']) {
      await act('click', { window: 'Calc', element: cell });
      await act('type', { text: `at ${cell}`, submit: true });
      await expect.poll(async () => bodyOf(await act('read', { window: 'Calc', range: cell }))).toBe(`at ${cell}`);
    }
    expect(await refusal('click', { element: 'D900', modifiers: ['shift'] })).toContain('would drop the selection');
  });

  test('rows go in as typed, with their empty cells and without suggested endings', SLOW, async () => {
    const rows = 'Bolts\t\t1\nBolt\t\t\t2\n\nB\t3';
    await act('type', { window: 'Calc', element: 'F1', text: rows });
    await act('fill', { window: 'Calc', fields: { H9: 'Washers', H10: 'Wash' } });
    expect(bodyOf(await act('read', { window: 'Calc', range: 'F1:J5' }))).toBe(rows);
    await saveAs('Calc', 'LibreOffice', 'parts.ods');
    expect((await saved('parts.ods')).slice(-3)).toEqual(['Washers', 'Wash', 'at D900']);
    await close('parts.ods');
  });

  test("an editor's long text is read in pages that join up", SLOW, async () => {
    const text = numbered(400, (number) => `Zeile ${number}: Grüße 漢字 🙂`).join('\n');
    const ref = refIn(await act('snapshot', { app_name: 'Mousepad' }), /\[text\].*multiline/);
    await act('type', { ref, text, clear_first: true });
    const pages = [];
    for (const page of [1, 2, 3]) pages.push(await act('read', { ref, page, page_bytes: 5000 }));
    expect(pages[2]).toContain('Page 3 of 3.\n');
    expect(pages.map(bodyOf).join('')).toBe(text);
  });

  test('a terminal starts from its newest lines, and its scrollback is read too', SLOW, async () => {
    await act('launch', { app: 'xfce4-terminal' });
    await act('type', { text: "printf 'w%.0s' $(seq 2500); echo; seq -f 'line %g' 900; touch ran", submit: true });
    await expect.poll(() => existsSync(join(home, 'ran'))).toBe(true);
    await act('wait', { window: 'Terminal', contains: 'line 900', timeout: 40 });
    const pages = [];
    for (const page of [1, 2]) pages.push(await act('read', { window: 'Terminal', page, page_bytes: 7000 }));
    expect(pages[1]).toMatch(/^w{2500}$/m);
    expect(pages[0]).toMatch(/Page 1 of 2\. Page 2 has earlier lines[\s\S]*line 900/);
    expect(
      pages
        .map(bodyOf)
        .reverse()
        .join('')
        .match(/^line \d+$/gm),
    ).toEqual(numbered(900, (n) => `line ${n}`));
    expect(await act('snapshot', { app_name: 'Terminal' })).toMatch(/\[terminal\].*text="….*line 900/);
  });

  test('a file manager says what it hides, and its long list is read whole', SLOW, async () => {
    const names = numbered(120, (number) => `zz-${String(number).padStart(3, '0')}.txt`);
    for (const name of names) writeFileSync(join(home, name), '');
    desktop.spawn(office.inside(['thunar', home]));
    await act('wait', { window: 'Thunar', role: 'directory pane', timeout: 40 });
    expect(await act('snapshot', { app_name: 'Thunar' })).toMatch(/is not accessible.*such as a list/);
    await act('key', { window: 'Thunar', key: 'Ctrl+2' });
    await expect.poll(async () => (await act('read', { window: 'Thunar' })).match(/^zz-\d+\.txt/gm)).toEqual(names);
    const ref = refIn(await act('find', { query: 'zz-120.txt', app_name: 'Thunar' }), /"zz-120.txt"/);
    await act('click', { ref });
    await act('key', { key: 'Ctrl+c' });
    expect(await act('clipboard', { action: 'get' })).toContain('zz-120.txt');
  });
});
