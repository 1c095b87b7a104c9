import { expect, test } from 'vitest';
import { button, card, openPage, signIn, visit } from '../browser.ts';
import { editSpec, startTeam, tokenOf, WITH_MARKER } from '../rig.ts';

/** `team` is shared, and is there once the suite has started. */
export function testApprovals(team) {
  async function threeRequests(page, name) {
    const ops = await team.clientOf('ops');
    const words = ['before', 'middle', 'after'].map((place) => `${name}-${place}`);
    const ids = [];
    for (const word of words) ids.push(await ops.ask(word));
    await button(card(page, ids[2]), 'Approve').waitFor();
    return { ops, ids };
  }

  const waitingIds = async () => (await team.api('lead', 'approvals')).approvals.map(({ id }) => id);

  test('keys meant for a request that has closed answer no other, from any of its controls', async () => {
    const page = await visit(team, 'lead', 'approvals');
    const { ids } = await threeRequests(page, 'keys');
    const closed = card(page, ids[1]);
    await closed.getByRole('textbox').fill('Half a thou');
    await team.api('admin', `approvals/${ids[1]}/deny`, {});
    await closed.getByText('Denied by token:admin').waitFor();
    expect(await page.evaluate(() => document.activeElement.value)).toBe('Half a thou');

    const posts = [];
    page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
    for (const control of await closed.locator('input, button').all()) {
      for (const key of ['Tab', 'Shift+Tab']) {
        await control.focus();
        await page.keyboard.press(key);
        // A link only opens a call's page.
        if ((await page.locator('a:focus').count()) === 0) await page.keyboard.press('Enter');
      }
    }
    expect(await waitingIds()).toEqual([ids[0], ids[2]]);
    expect(posts).toEqual([]);
  });

  test('a request keeps its place under the pointer while those above it close and grow', async () => {
    const page = await visit(team, 'lead', 'approvals');
    const { ops, ids } = await threeRequests(page, 'pointer');
    const approve = button(card(page, ids[2]), 'Approve');
    await approve.hover();
    const place = await approve.boundingBox();
    await team.api('admin', `approvals/${ids[0]}/deny`, { reason: 'A long story. '.repeat(40) });
    await ops.call('CancelTask', { taskID: ids[1] });
    await card(page, await ops.ask('pointer-new')).waitFor();
    await card(page, ids[0]).getByText('A long story').waitFor();
    await card(page, ids[1]).getByText('Withdrawn at').waitFor();
    expect((await approve.boundingBox()).y).toBeCloseTo(place.y, 1);
    await page.mouse.down();
    await page.mouse.up();
    await page.waitForURL(`**/approvals/${ids[2]}`);
    await ops.end(ids[2]);
    expect(team.runs().filter((word) => word.startsWith('pointer'))).toEqual(['pointer-after']);
  });

  test('a denial that loses a race leads to the call, which says who approved it and how it went', async () => {
    const ops = await team.clientOf('ops');
    const id = await ops.ask('race');
    // Without the script, the page still offers its buttons when the other answer has come.
    const page = await visit(team, 'marker', `approvals/${id}`, { javaScriptEnabled: false });
    await team.api('admin', `approvals/${id}/approve`, {});
    await ops.end(id);
    await button(page, 'Deny').click();
    await page.getByText('Your denial came too late').waitFor();
    const text = await page.locator('article').innerText();
    expect(text).toMatch(/completed.*Approved by token:admin at \d{4}-.*tee -a runs.*can see its output/s);
    for (const path of [`activity/${id}/output`, `activity/${id}/download`]) {
      expect(await team.page('marker', path)).toContain('No output that you may see');
    }
    expect(await team.page('dba', `approvals/${id}`)).toContain('There is no call');
  });

  test('a second tap and a reload lead to the same page, which each address of a call shows', async () => {
    const ops = await team.clientOf('ops');
    const id = await ops.ask('twice');
    const page = await visit(team, 'lead', `approvals/${id}`, { javaScriptEnabled: false });
    const second = await page.context().newPage();
    await second.goto(page.url());
    await page.getByRole('textbox').fill('Agreed in the meeting');
    for (const each of [page, second]) {
      await button(each, 'Approve').click();
      await each.getByText(/Approved by token:lead at .*: Agreed in the meeting/).waitFor();
      expect(await each.getByRole('alert').count()).toBe(0);
    }
    await ops.end(id);
    await page.reload();
    const text = await page.locator('article').innerText();
    expect(text).toMatch(/completed.*Output\s+twice/is);
    for (const path of ['activity', 'tasks']) {
      await page.goto(`${team.origin}/console/${path}/${id}`);
      expect(await page.locator('article').innerText()).toBe(text);
    }
    expect(team.runs().filter((word) => word === 'twice')).toHaveLength(1);
  });

  test("a call's page follows it from waiting to its end", async () => {
    const id = await (await team.clientOf('ops')).ask('followed');
    const page = await visit(team, 'lead', `approvals/${id}`);
    await team.api('admin', `approvals/${id}/approve`, {});
    await page.getByText('completed', { exact: true }).waitFor();
    expect(await page.locator('#output').innerText()).toContain('followed');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
  });

  test('a denial after the session has ended is said to be lost, and its reason is kept', async () => {
    const ops = await team.clientOf('ops');
    const id = await ops.ask('session');
    const page = await visit(team, 'lead', 'approvals');
    await page.getByRole('textbox').fill('Not during the sale');
    await page.context().clearCookies();
    await page.getByText('Your session has ended').waitFor();
    await page.keyboard.press('Enter');
    await page.getByText('what you sent was not taken').waitFor();
    await signIn(page, tokenOf('lead'));
    await page.getByText('Nothing was changed').waitFor();
    await button(page, 'Deny').click();
    expect(await ops.end(id)).toContain('Their reason: Not during the sale');
  });

  test('each button names its call', async () => {
    const page = await visit(team, 'lead', 'approvals');
    const { ids } = await threeRequests(page, 'names');
    const named = (name) => page.getByRole('button', { name, exact: true }).count();
    for (const id of ids)
      expect([await named(`Approve Mark, call ${id}`), await named(`Deny Mark, call ${id}`)]).toEqual([1, 1]);
    await page.getByRole('link', { name: 'Tasks' }).click();
    await page.getByRole('heading', { name: 'Tasks' }).waitFor();
    for (const id of ids) expect(await named(`Cancel task Mark, call ${id}`)).toBe(1);
  });

  test("a second gateway: it shares no cookie, cards follow an approver's role, and a request expires", async () => {
    const other = await startTeam(WITH_MARKER);
    const { roles } = WITH_MARKER;
    const first = await visit(team, 'lead', 'approvals');
    const page = await first.context().newPage();
    await page.goto(`${other.origin}/console/approvals`);
    await signIn(page, tokenOf('lead'));
    await first.reload();
    await button(first, 'Sign out').click();
    await first.getByLabel('Token').waitFor();

    const ops = await other.clientOf('ops');
    const request = card(page, await ops.ask('roles'));
    await button(request, 'Approve').waitFor();
    editSpec(other, { roles: { ...roles, lead: { history: 'all' } } });
    await request.getByText('None of your roles has Mark').waitFor();
    expect(await button(request, 'Approve').isDisabled()).toBe(true);
    editSpec(other, { roles, approvals: { timeoutSeconds: 2 } });
    await request.getByText('None of your roles').waitFor({ state: 'detached' });
    expect(await button(request, 'Approve').isEnabled()).toBe(true);

    const id = await ops.ask('expires');
    await card(page, id).getByRole('textbox').focus();
    await card(page, id).getByText('Its time ran out at').waitFor();
    for (const key of ['Tab', 'Enter', 'Shift+Tab', 'Shift+Tab', 'Enter']) await page.keyboard.press(key);
    await page.waitForURL(`**/approvals/${id}`);
    expect((await other.api('lead', 'approvals')).approvals).toHaveLength(1);

    const approver = await openPage();
    await approver.goto(page.url());
    await signIn(approver, tokenOf('marker'));
    expect(await approver.locator('article').innerText()).toMatch(/expired.*Its time ran out at.*tee -a runs/s);
  });
}
