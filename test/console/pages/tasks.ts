import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { taskIdIn } from '../../helpers/tasks.ts';
import { button, DESKTOP, visit } from '../browser.ts';

const numbered = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index} é漢 ${'.'.repeat(30)}\n`).join('');

export function testTasks(team) {
  /** A task that prints what `say` is given, until `end`. */
  async function startTask(name) {
    const ops = await team.clientOf('ops');
    const feed = join(team.folder, name);
    writeFileSync(feed, '');
    const id = taskIdIn(await ops.call('Tail', { name }));
    const status = () => ops.call('TaskStatus', { taskID: id });
    const say = (text) => appendFileSync(feed, text);
    return { id, say, status, end: () => say('END\n') ?? ops.end(id) };
  }

  test('a click on Cancel stops the task that the pointer rests on, whatever came and went above it', async () => {
    const [first, second] = [await startTask('above'), await startTask('pointed')];
    const page = await visit(team, 'lead', 'tasks', { viewport: DESKTOP });
    const cancel = button(page.locator(`#task-${second.id}`), 'Cancel task');
    await cancel.hover();
    const place = await cancel.boundingBox();
    const third = await startTask('arrived');
    first.say(numbered(1, 40));
    await first.end();
    await page.locator(`#task-${third.id}`).waitFor();
    await page.locator(`#task-${first.id}`).getByText('completed').waitFor();
    expect((await cancel.boundingBox()).y).toBeCloseTo(place.y, 1);
    await page.mouse.down();
    await page.mouse.up();
    await expect.poll(second.status).toContain('Status: cancelled');
    expect(await third.status()).toContain('Status: running');
  });

  test('a card stays and tells the truth when its task completes, and when it is dropped', async () => {
    const [ending, dropped] = [await startTask('ending'), await startTask('dropped')];
    const page = await visit(team, 'lead', 'tasks');
    const [endingCard, droppedCard] = [ending, dropped].map(({ id }) => page.locator(`#task-${id}`));
    dropped.say('so far\n');
    await droppedCard.getByText('so far').waitFor();
    ending.say('all done\n');
    await ending.end();
    await endingCard.getByText('completed').waitFor();

    // The page hears nothing between the task's end and the removal of its record.
    await page.context().setOffline(true);
    await page.getByText('The server does not answer').waitFor();
    await dropped.end();
    await expect.poll(() => team.api('lead', `history/${dropped.id}`)).toMatchObject({ outcome: 'ok' });
    rmSync(join(team.folder, 'state/tasks', dropped.id), { recursive: true });
    await page.context().setOffline(false);
    await droppedCard.getByText('Its result is no longer kept').waitFor();
    expect(await droppedCard.innerText()).toMatch(/completed.*name = "dropped".*so far/s);
    expect(await endingCard.innerText()).toMatch(/completed.*name = "ending".*all done/s);
    expect(await page.locator(`[id="task-${ending.id}"]`).count()).toBe(1);
  });

  test('live output can be scrolled back, and all of a long result read, searched and downloaded', async () => {
    const task = await startTask('long');
    const page = await visit(team, 'lead', `tasks/${task.id}`);
    const output = page.locator('#output');
    const linesBelow = () => output.evaluate((box) => (box.scrollHeight - box.scrollTop - box.clientHeight) / 20);
    task.say(numbered(1, 3000));
    await output.getByText('line 3000 ').waitFor();
    expect(await linesBelow()).toBeLessThan(1);
    expect(await output.textContent()).toBe(numbered(1, 3000));
    await output.evaluate((box) => box.scrollTo(0, 500));
    task.say(numbered(3001, 3010));
    await output.getByText('line 3010 ').waitFor();
    expect(await output.evaluate((box) => box.scrollTop)).toBe(500);

    task.say(numbered(3011, 12_000));
    await task.end();
    await page.getByText('completed', { exact: true }).waitFor();
    expect(await page.locator('main').innerText()).not.toContain('ReadOutput');
    const whole = numbered(1, 12_000);
    const downloading = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download' }).click();
    expect(readFileSync(await (await downloading).path(), 'utf8')).toBe(whole);

    await page.getByRole('link', { name: 'Read all of it' }).click();
    let read = '';
    for (const from of [262_144, 524_288, undefined]) {
      await page.getByText(/^Bytes/).waitFor();
      read += await output.textContent();
      if (!from) break;
      await page.getByRole('link', { name: 'Later' }).click();
      await page.waitForURL(`**from=${from}`);
    }
    expect(read).toBe(whole);
    await page.getByRole('searchbox').fill('LINE 7777 É');
    await page.keyboard.press('Enter');
    await page.getByRole('link', { name: /^line 7777/ }).click();
    await page.waitForURL(/from=\d+$/);
    expect(await output.textContent()).toMatch(/^line 7777 /);
  });

  test('the whole output of an ordinary call that was cut is on its page, and only for who may see it', async () => {
    await (await team.clientOf('ops')).call('Count', {});
    const [{ id }] = (await team.api('lead', 'history?tool=Count')).calls;
    const page = await visit(team, 'lead', `activity/${id}`);
    expect((await page.locator('#output').textContent()).split('\n')).toHaveLength(25_001);
    expect(await team.page('ci', `activity/${id}/download`)).toContain('There is no call');
  });
}
