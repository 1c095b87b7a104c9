import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { removeFolder } from '../../helpers/live-folder.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { startReplica, tokenOf, writeSharedConfig } from '../../rigs/replicas.js';
import { button, card, openPage, signIn } from '../browser.ts';

export function testReplicas() {
  describeNeeding('across two replicas', postgresNeeds, () => {
    let postgres, url, a, b;
    beforeAll(async () => {
      const folder = mkdtempSync(join(tmpdir(), 'sysgate-replicas-'));
      postgres = await startPostgres();
      url = await postgres.newDatabase();
      const tools = [{ name: 'Count', description: 'A test.', command: 'seq 25000', confirm: true }];
      const config = writeSharedConfig(folder, url, { tools });
      const start = (name) => startReplica([process.execPath, inject('program')], config, join(folder, name));
      [a, b] = await Promise.all([start('a'), start('b')]);
      return async () => {
        await Promise.all([a.stop(), b.stop()]);
        await postgres.stop();
        removeFolder(folder);
      };
    });

    async function signedInAt(replica) {
      const page = await openPage();
      await page.goto(`${replica.origin}/console/approvals`);
      await signIn(page, tokenOf('lead'));
      return page;
    }

    test("a call to one is approved in the other's console, and both show its course, output and history", async () => {
      const page = await signedInAt(b);
      const watching = await page.context().newPage();
      await watching.goto(`${a.origin}/console/approvals`);
      const id = taskIdIn(await a.call('Count'));
      await card(watching, id).waitFor();
      await button(card(page, id), 'Approve').click();
      await card(watching, id).getByText('Approved by token:lead').waitFor();
      await page.getByText('completed', { exact: true }).waitFor();
      await expect.poll(async () => (await page.locator('#output').textContent()).split('\n').length).toBe(25_001);
      for (const { origin } of [a, b]) {
        await page.goto(`${origin}/console/activity?show=changes`);
        await page.getByRole('img', { name: /1 call, 0 failed/ }).waitFor();
        expect(await page.getByRole('table').innerText()).toMatch(/Count.*token:ops.*approved by token:lead.*ok/s);
      }
    });

    test('while the database is down the history is unavailable, and signing out holds', async () => {
      const page = await signedInAt(a);
      const [{ name, value }] = await page.context().cookies();
      const sessions = async () => (await sql(url, 'select key from sysgate_sessions')).length;
      const before = await sessions();
      await postgres.halt();
      await page.getByText('The database cannot be reached').waitFor();
      for (const path of ['history', 'history/0123456789ab']) {
        expect(await a.api(path)).toMatchObject({ status: 503, error: { cause: 'unavailable' } });
      }
      await button(page, 'Sign out').click();
      await page.getByLabel('Token').waitFor();
      expect(await page.context().cookies()).toEqual([]);

      await postgres.start();
      await expect.poll(sessions).toBe(before - 1);
      const withOldCookie = () => fetch(`${b.origin}/console/tasks`, { headers: { cookie: `${name}=${value}` } });
      await expect.poll(async () => (await withOldCookie()).status).toBe(401);
    });
  });
}
