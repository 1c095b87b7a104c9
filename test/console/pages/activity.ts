import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { taskIdIn } from '../../helpers/tasks.ts';
import { button, DESKTOP, scrollsSideways, visit } from '../browser.ts';
import { editSpec, TOOLS, teamForSuite } from '../rig.ts';

const DAY_MS = 24 * 3600 * 1000;

const failure = (number, daysAgo) => {
  const time = new Date(Date.now() - daysAgo * DAY_MS + number).toISOString();
  const call = `${daysAgo}${number}`.padStart(12, '0');
  return `${JSON.stringify({ time, caller: 'token:ci', kind: 'tool', name: 'Backup', changes: true, call, outcome: 'error' })}\n`;
};

const rowsOf = (page) => page.locator('.calls .what > a').allInnerTexts();
const chartOf = (page) => page.locator('.chart').getByRole('img').getAttribute('aria-label');

/** The tests of this suite add to one history, in their order. */
export function testActivity() {
  describe('Activity and Tools', () => {
    const team = teamForSuite(() => ({ builtins: { files: { roots: ['.'] } } }), {
      'audit.jsonl': [1, 2, 3].map((number) => failure(number, 9)).join(''),
      'notes.txt': 'old\n',
    });
    beforeAll(() => fetch(`${team.origin}/api/history`, { headers: { authorization: 'Bearer wrong' } }));
    const open = (path) => visit(team, 'lead', path, { viewport: DESKTOP });

    test('chart and list count the same calls, however old, and a failed sign-in is apart', async () => {
      const page = await open('activity');
      expect(await rowsOf(page)).toEqual(['Backup', 'Backup', 'Backup']);
      expect(await chartOf(page)).toContain('3 calls, 3 failed, 0 refused');
      await page.getByRole('link', { name: 'Failed sign-ins' }).click();
      await page.getByRole('img', { name: /1 failed sign-in/ }).waitFor();
      expect(await rowsOf(page)).toEqual(['auth']);
    });

    test('changes stand out and can be listed alone, polls are hidden, and a relayed call counts once', async () => {
      const ops = await team.clientOf('ops');
      const edit = { operation: 'replace', file_path: 'notes.txt', old_text: 'old', replacement: 'new' };
      await ops.call('file_edit', { ...edit, dry_run: true });
      await ops.call('file_edit', edit);
      expect(readFileSync(join(team.folder, 'notes.txt'), 'utf8')).toBe('new\n');
      await ops.call('linux_system_tool_call', { name: 'Count' });
      await ops.call('ListPendingTasks', {});
      const refusal = await ops.call('Echo', {});

      const page = await open('activity?caller=OPS');
      expect(await rowsOf(page)).toEqual(['Echo', 'Count', 'file_edit', 'file_edit']);
      expect(await chartOf(page)).toContain('4 calls, 0 failed, 1 refused');
      expect(await page.locator('tr.change').allInnerTexts()).toEqual([expect.stringMatching(/made.*notes\.txt/s)]);
      await page.getByRole('link', { name: 'Changes' }).click();
      await page.getByRole('img', { name: /1 call,/ }).waitFor();
      expect(await rowsOf(page)).toEqual(['file_edit']);
      await page.getByRole('link', { name: 'With polls' }).click();
      await page.getByRole('img', { name: /5 calls/ }).waitFor();
      expect(await rowsOf(page)).toContain('ListPendingTasks');
      await page.getByRole('link', { name: 'Echo' }).click();
      expect(await page.locator('.message pre').innerText()).toBe(refusal);
    });

    test('a link keeps its times, the way back its filter, and case and foreign parameters do not matter', async () => {
      const page = await open('activity?tool=backup&since=10d&until=yesterday&utm_source=chat');
      const shared = page.url();
      const { since, until } = Object.fromEntries(new URL(shared).searchParams);
      expect(Math.abs(Date.parse(since) - (Date.now() - 10 * DAY_MS))).toBeLessThan(60_000);
      expect(new Date(until).toTimeString()).toMatch(/^00:00:00/);
      expect(await rowsOf(page)).toHaveLength(3);
      await page.getByRole('link', { name: 'Backup' }).first().click();
      await page.getByRole('link', { name: '← Activity' }).click();
      await page.waitForURL(shared);
      await button(page, 'Apply').click();
      await page.waitForURL(/outcome=/);
      expect(await rowsOf(page)).toHaveLength(3);
    });

    test('a task that ends between two pages is not skipped, and the chart stays that of the list', async () => {
      const ci = await team.clientOf('ci');
      const id = taskIdIn(await ci.call('Follow', {}));
      await ci.call('Echo', { text: 'newer' });
      const page = await open('activity?caller=ci&limit=1');
      expect(await rowsOf(page)).toEqual(['Echo']);
      await ci.call('CancelTask', { taskID: id });
      await page.getByRole('link', { name: 'Earlier calls' }).click();
      await page.waitForURL(/after=/);
      expect(await page.getByRole('table').innerText()).toMatch(/Follow.*cancelled/s);
      expect(await chartOf(page)).toContain('5 calls');
    });

    test('a file that was only compressed is read, and one that is cut off is named by list and chart', async () => {
      const file = join(team.folder, 'audit.jsonl');
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
      renameSync(file, `${file}.elsewhere`);
      const page = await open('activity?tool=Backup');
      expect(await rowsOf(page)).toHaveLength(3);

      const older = gzipSync(Array.from({ length: 400 }, (_, number) => failure(number, 20)).join(''));
      writeFileSync(`${file}.2.gz`, older.subarray(0, -200));
      await page.reload();
      expect(await page.getByRole('alert').innerText()).toContain('audit.jsonl.2.gz (unexpected end of file)');
      await page.locator('.chart').getByText('audit.jsonl.2.gz').waitFor();
      await page.setViewportSize({ width: 390, height: 844 });
      expect(await scrollsSideways(page)).toBe(false);
    });

    test('the Tools page shows a config that breaks and is mended, and moves nothing under the pointer', async () => {
      const page = await open('tools');
      const link = page.getByRole('link', { name: 'Echo' });
      await link.hover();
      const { y } = await link.boundingBox();
      editSpec(team, { tools: [{ ...TOOLS[1], confrim: true }] });
      await page.getByText('The config was not reloaded').waitFor();
      expect((await link.boundingBox()).y).toBeCloseTo(y, 1);
      editSpec(team, { tools: TOOLS.slice(1) });
      await page.getByRole('link', { name: 'Mark' }).waitFor({ state: 'detached' });
      expect(await page.getByText('The config was not reloaded').count()).toBe(0);
      expect((await link.boundingBox()).y).toBeCloseTo(y, 1);
    });
  });
}
