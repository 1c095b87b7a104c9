import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { costOf, fillForm, refIn, SIGN_UP, visit } from '../rigs/office/jobs.js';
import { LOG, LONG_PARAGRAPH, SECTIONS, sectionText } from '../rigs/office/pages.js';
import { officeNeeds, startOfficeSession } from '../rigs/office/session.ts';

const SLOW = { timeout: 180_000 };

describeNeeding('real browsers', officeNeeds('chromium', 'mousepad'), () => {
  let desktop, office, config, home, act, refusal;
  beforeAll(async () => {
    const session = await startOfficeSession();
    ({ desktop, office, config, home, act, refusal } = session);
    return session.stop;
  });
  const lastRequest = (path) => office.requests().findLast((request) => request.path === path);

  test('for a browser that runs without accessibility, the answer and doctor name the fix', SLOW, async () => {
    const flags = ['--no-sandbox', '--no-first-run', '--disable-gpu', `--user-data-dir=${home}/plain`];
    desktop.spawn(office.inside(['chromium', ...flags, 'http://localhost/imprint']));
    await act('wait', { window: 'Imprint', timeout: 50 });
    expect(await act('snapshot', { app_name: 'Chromium' })).toMatch(/quit the application completely.*desktop_launch/);
    const { stdout } = await runCli(['doctor', '--config', config], { env: desktop.env });
    expect(stdout).toMatch(/"Imprint - Chromium".* has no accessibility[\s\S]*desktop_launch/);
    await act('window', { action: 'close', window: 'Imprint' });
    await act('wait', { window: 'Imprint', gone: true, timeout: 50 });
  });

  test('example: open GitHub in Firefox', SLOW, async () => {
    await act('launch', { app: 'firefox' });
    const ref = refIn(await act('snapshot', { app_name: 'Firefox' }), /enter address/);
    await act('click', { ref, element: 'URL bar' });
    await act('type', { text: 'https://github.com', ref, clear_first: true, submit: true });
    await desktop.window('GitHub');
    expect(lastRequest('/')).toMatchObject({ host: 'github.com' });
  });

  test("example: search for TODO in an editor, from Chromium's first snapshot on", SLOW, async () => {
    await act('launch', { app: 'chromium' });
    expect(await act('snapshot', { app_name: 'Chromium' })).toMatch(/\[button\] "Search"|still loading/);
    await desktop.window('Code');
    expect(await act('find', { query: 'search', app_name: 'Code' })).toContain('[button] "Search"');
    await act('key', { key: 'f', modifiers: ['ctrl', 'shift'] });
    const panel = () => act('snapshot', { app_name: 'Code' });
    await expect.poll(panel).toContain('[checkbox] "Match Case"');
    await act('type', { text: 'TODO', ref: refIn(await panel(), /\[entry\] "Search"/), submit: true });
    await expect.poll(() => lastRequest('/searched')?.fields).toEqual({ query: 'TODO', found: '2' });
  });

  test('a page that is replaced while it is read is not silently left out', SLOW, async () => {
    await visit(act, 'Chromium', 'localhost/restless#40', 'Restless');
    for (let text = ''; !text.includes('At rest'); ) {
      text = await act('snapshot', { app_name: 'Chromium' });
      expect(text).toMatch(/\[document web\]|went away while this was read/);
    }
  });

  describe.each(['Firefox', 'Chromium'])('%s', (browser) => {
    const [window, app_name] = [browser, browser];

    test(
      'a snapshot has link text in its sentence, no marks or default actions, and says what it leaves out',
      SLOW,
      async () => {
        await visit(act, window, 'localhost/article', 'Legal imprint');
        const text = await act('snapshot', { app_name });
        expect(text).toMatch(/text="Read the setup guide before you start work\."\n.*\[link\] "setup guide"/);
        expect(text).not.toMatch(/\ufffc|doDefault|showContextMenu|clickAncestor|\[static\]|Legal imprint|hunter2/);
        expect(text).toContain(`More is off screen in ${refIn(text, /document web/)}`);
        expect(text).toContain('is cut. desktop_read gives all of it.');
      },
    );

    test('a page is read whole and in order, in pages of 16 KB, without its password', SLOW, async () => {
      const pages = [await act('read', { window }), await act('read', { app_name, page: 2 })];
      expect(pages[0]).toContain('Page 1 of 2. Page 2 has more.');
      for (const page of pages) expect(Buffer.byteLength(page)).toBeLessThanOrEqual(16_384);
      const text = pages.map((page) => page.slice(page.indexOf('\n\n') + 2)).join('');
      expect(text.split('\n')).toEqual([
        ...['Field notes', 'Read the setup guide before you start work.', LONG_PARAGRAPH],
        ...['• First point', '• Second point', 'Stock', 'Part\tCount', 'Bolt\t12', 'Nut\t30', 'Key [password]'],
        ...Array.from({ length: SECTIONS }, (_, index) => sectionText(index + 1)),
        'Legal imprint',
      ]);
      expect(await act('read', { window, range: 'B2:B3' })).toMatch(/\n\n12\n30$/);
      expect(await refusal('read', { window, page: 3 })).toContain('the text has 2');
      const password = refIn(await act('find', { query: 'key field', app_name }));
      expect(await refusal('read', { ref: password })).toContain('never read');
      expect(await act('wait', { window, contains: 'sentence 39 goes' })).toMatch(/It holds "….*Sentence 39/);
    });

    test('a search quotes a long text where it matches', SLOW, async () => {
      const [best] = (await act('find', { query: 'Sentence 31 goes', app_name })).split('\n');
      expect(best).toMatch(/text="….*Sentence 31 goes/);
    });

    test.each([
      ['URL bar', /address/i],
      ['document web', /"Field notes"/],
      ['[page tab] "Field notes"', /\[page tab\]/],
      ['column header Count', /\[column header\] "Count"/],
    ])('finds %s', SLOW, async (query, line) => {
      const [best] = (await act('find', { query, app_name })).split('\n');
      expect(best).toMatch(/^- ref_/);
      expect(best).toMatch(line);
    });

    test('a link below the fold is found, and scrolled to when used', SLOW, async () => {
      const found = await act('find', { query: 'legal imprint link', app_name });
      const ref = refIn(found, /\[link\] "Legal imprint".*offscreen/);
      // Only the pointer has a middle button, so the link must have come into view.
      const before = office.requests().length;
      await act('click', { ref, button: 'middle' });
      await expect
        .poll(() =>
          office
            .requests()
            .slice(before)
            .map(({ path }) => path),
        )
        .toContain('/imprint');
      expect(await act('snapshot', { app_name })).toContain(`${ref}: [link] "Legal imprint" (clickable`);
    });

    test(
      'rich text and frames are read, and a box that ignores its action is clicked with the pointer',
      SLOW,
      async () => {
        await visit(act, window, 'localhost/widgets', 'Inside the frame');
        await act('fill', { window, fields: { Letter: 'Dear ops\nAll is well', 'Pointer only': true }, click: 'Send' });
        const sent = () => office.requests().filter(({ path }) => path === '/sent');
        await expect.poll(sent).toHaveLength(browser === 'Firefox' ? 1 : 2);
        expect(sent().at(-1).fields).toEqual({
          letter: expect.stringMatching(/^Dear ops\n+All is well\s*$/),
          box: 'true',
        });
        expect(await act('read', { window })).toMatch(/Dear ops\nAll is well.*\nInside the frame\n/);
      },
    );

    test('an address is opened as typed, not as the browser completes it', SLOW, async () => {
      await visit(act, window, 'localhost/widg', 'Not found');
    });

    test('a date is filled by its parts, all is read back, and a late button is waited for', SLOW, async () => {
      await visit(act, window, 'localhost/order', 'Place order');
      await act('fill', { window, fields: { Month: 1, Day: '04', Year: 2026, Volume: 7, Topping: 'Egg' } });
      expect(await act('read', { window })).toMatch(/Year.*: 2026\].*\[slider Volume: 7\].*Ham\nEgg \[selected\]/s);
      const before = office.requests().length;
      await act('fill', { window, fields: { Month: 3, Agreed: true }, click: 'Place order' });
      const sent = () => office.requests().find(({ path }, index) => index >= before && path === '/ordered')?.fields;
      await expect.poll(sent).toEqual({ date: '2026-03-04', volume: '7', topping: 'Egg' });
    });

    test("a date's parts have their values, and say which date they belong to", SLOW, async () => {
      await visit(act, window, 'localhost/trip', 'Passport');
      const lines = (await refusal('fill', { window, fields: { Month: 3 } })).split('\n');
      expect(lines).toContainEqual(expect.stringMatching(/"Month.*Arrival"/));
      expect(lines.find((line) => line.includes('Departure"'))).toContain('value=7');
    });

    test('a date, a time and a file are filled whole, and wrong ones are refused', SLOW, async () => {
      for (const Arrival of ['2027-02-30', '04/03/2027', '14:30']) {
        expect(await refusal('fill', { window, fields: { Arrival } })).toContain('in the form 2027-03-04');
      }
      const Passport = join(home, `${browser} scan.txt`);
      expect(await refusal('fill', { window, fields: { Passport } })).toContain('There is no file');
      writeFileSync(Passport, 'A scan');
      await act('fill', { window, fields: { Arrival: '2027-03-04', 'Departure month': 11 } });
      await act('fill', { window, fields: { 'Check-in': '14:30' } });
      expect(await act('fill', { window, fields: { Passport } })).toBe('Filled 1 of 1 fields.');
      await act('click', { window, element: 'Book button' });
      await expect
        .poll(() => lastRequest('/booked')?.fields)
        .toEqual({
          arrival: '2027-03-04',
          departure: '2026-11-09',
          time: '14:30',
          passport: `${browser} scan.txt`,
          scan: 'A scan',
        });
    });

    test('a wrong option is refused with the right ones, and what was filled is said', SLOW, async () => {
      await visit(act, window, 'localhost/form', 'Create account');
      expect(await refusal('fill', { window, fields: { 'Full name': 'kept', Country: 'Narnia' } })).toMatch(
        /^Filled 1 of 2 fields, and stopped at "Country".*Its options: "Chile", "New Zealand", "Norway", "Peru"/s,
      );
    });

    test('a form of 8 fields takes at most 4 calls and 4 KB', SLOW, async () => {
      const before = office.requests().length;
      const { calls, bytes } = await costOf(fillForm, act, browser);
      const sent = office
        .requests()
        .slice(before)
        .filter(({ path }) => path === '/thanks');
      expect(sent.map(({ fields }) => fields)).toEqual([SIGN_UP]);
      expect(calls).toBeLessThanOrEqual(4);
      expect(bytes).toBeLessThanOrEqual(4000);
    });
  });

  test('pages of text are never larger than a result may be, so none loses its middle', SLOW, async () => {
    await visit(act, 'Firefox', 'localhost/log', 'Line 1 of');
    const read = (page) => act('read', { window: 'Firefox', page_bytes: 262_144, page });
    const count = Number(/Page 1 of (\d+)/.exec(await read(1))[1]);
    let text = '';
    for (let page = 1; page <= count; page++) text += (await read(page)).replace(/^.*?\n\n/s, '');
    expect(text.trimEnd()).toBe(LOG);
    await visit(act, 'Firefox', 'localhost/thanks', 'account number');
  });

  test('a browser that another window covers is still read, and only its open tab', SLOW, async () => {
    await act('window', { action: 'focus', window: 'Firefox' });
    await act('launch', { app: 'org.xfce.mousepad' });
    await act('key', { window: 'Mousepad', key: 'F11' });
    const showing = `import pyatspi
firefox = next(app for app in pyatspi.Registry.getDesktop(0) if app.name == 'Firefox')
print(any(part.getState().contains(pyatspi.STATE_SHOWING) for part in firefox[0]))`;
    await expect.poll(() => desktop.run(['/usr/bin/python3', '-c', showing]), { interval: 500 }).toBe('False\n');
    expect(await act('read', { window: 'Firefox' })).toMatch(
      /^Text of ref_\d+ \[document web\] "Thanks"\.\n\nThanks\nYour/,
    );
    await visit(act, 'Firefox', 'localhost/guide', 'Not found');
    expect(lastRequest('/guide')).toBeDefined();
  });
});
