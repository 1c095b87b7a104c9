import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { fleetSpec, sshdForSuite } from '../../hosts/ssh/helpers.ts';
import { startLink } from '../../rigs/link.js';
import { makeKey, sshdNeeds } from '../../rigs/sshd.js';
import { button, card, DESKTOP, visit } from '../browser.ts';
import { ROLES, teamForSuite } from '../rig.ts';

const WEB = ['web1', 'web2', 'web3', 'web4', 'web5'];
const ROLLOUT = `case $(id -un) in web2) exit 3;; web3) for i in {1..1200}; do [ -e ~/go ] && break; sleep 0.05; done;; esac`;

export function testHosts() {
  describeNeeding('with hosts', sshdNeeds, () => {
    const sshd = sshdForSuite({ users: Object.fromEntries(WEB.map((name) => [name, '/bin/sh'])) });
    let link, frozen;
    beforeAll(async () => {
      link = await startLink(sshd.port);
      frozen = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
      await once(frozen, 'listening');
      return () => Promise.all([link.stop(), frozen.close()]);
    });
    const knowHostKey = () => copyFileSync(join(sshd.folder, 'known_hosts'), join(sshd.folder, 'web5_hosts'));
    const team = teamForSuite(() => {
      knowHostKey();
      const sshConfig = sshd.sshConfig({
        web4: { Port: link.port },
        web5: { UserKnownHostsFile: join(sshd.folder, 'web5_hosts') },
        frozen: { Port: frozen.address().port },
      });
      const tools = [
        { name: 'Check', command: '[ $(id -un) = web1 ] || { echo broken; exit 1; }', confirm: true },
        { name: 'Roll', command: ROLLOUT, async: true, rollout: { stopAfterFailures: 3 } },
      ];
      const hosts = { ...Object.fromEntries(WEB.map((name) => [name, { groups: ['web'] }])), frozen: {} };
      return fleetSpec(sshConfig, hosts, {
        ssh: { connectTimeoutSeconds: 120 },
        tools: tools.map((tool) => ({ description: 'A test.', hosts: ['web'], ...tool })),
        roles: {
          ...ROLES,
          operator: { tools: ['*'], hosts: ['web'] },
          homebound: { tools: ['*'] },
          staging: { tools: ['Check'], approve: ['Check'], hosts: ['web1'] },
        },
      });
    });
    const statesOn = (page) => page.locator('.host-states li').allInnerTexts();

    test('a call on hosts is approved, fails on most, shows its tally first, and is in the history of each', async () => {
      const id = taskIdIn(await (await team.clientOf('ops')).call('Check', { host: 'web' }));
      const page = await visit(team, 'lead', 'approvals');
      expect(await card(page, id).innerText()).toMatch(/Hosts\s+web1, web2, web3, web4, web5/);
      await button(page, 'Approve').click();
      await page.locator('header').getByText('failed', { exact: true }).waitFor();
      expect(await page.locator('.record').innerText()).toMatch(/^5 hosts: 4 failed, 1 ok\./);
      expect(await statesOn(page)).toEqual([...WEB.slice(1).map((name) => `${name} failed (1)`), 'web1 ok']);
      expect(await page.locator('#output').evaluate((box) => box.scrollTop)).toBe(0);

      await page.goto(`${team.origin}/console/tasks`);
      expect(await page.locator(`#task-${id}`).innerText()).toMatch(/failed.*\n5 hosts: 4 failed, 1 ok/s);
      await page.goto(`${team.origin}/console/activity?host=WEB1`);
      expect(await page.getByRole('table').innerText()).toMatch(/\[web1: ok\].*4 failed.*approved by token:lead/s);
    });

    test('the Tools page names the hosts of each role, and no role that has none', async () => {
      const page = await visit(team, 'lead', 'tools', { viewport: DESKTOP });
      const cells = await page.locator('#tool-Check td').allInnerTexts();
      expect(cells[1]).toBe('operator (on web1, web2, web3, web4, web5), staging (on web1)');
      expect(cells[2]).toContain('staging (on web1)');
    });

    test('hosts are checked afresh though connections are open, and one that is frozen holds up no other', async () => {
      const page = await visit(team, 'lead', 'hosts');
      await page.getByText('5 of 6 can be reached, 1 still being checked').waitFor();

      onTestFinished(() => {
        link.isDown = false;
        knowHostKey();
      });
      link.isDown = true;
      writeFileSync(join(sshd.folder, 'web5_hosts'), `rig ${makeKey(join(sshd.folder, 'another_key'))}\n`);
      await page.reload();
      await page.getByText('3 of 6 can be reached, 2 cannot, 1 still being checked').waitFor();
      expect(await page.locator('.what > a').allInnerTexts()).toEqual([
        'web4',
        'web5',
        'frozen',
        'web1',
        'web2',
        'web3',
      ]);
      expect(await page.locator('#host-web5').innerText()).toMatch(/key.*To mend it/s);
    });

    test("a rollout shows each host's state as it happens, and after a restart why it stopped", async () => {
      const id = taskIdIn(await (await team.clientOf('ops')).call('Roll', { host: 'web' }));
      const page = await visit(team, 'lead', `tasks/${id}`);
      await expect
        .poll(() => statesOn(page))
        .toEqual(['web2 failed (3)', 'web1 ok', 'web3 running', 'web4 waiting', 'web5 waiting']);

      await team.restart();
      writeFileSync(sshd.path('/home/web3/go'), '');
      const later = await visit(team, 'lead', `tasks/${id}`);
      await expect
        .poll(() => later.locator('.record').innerText())
        .toMatch(/^5 hosts.*stopped early. The gateway that ran/);
      expect(await statesOn(later)).toEqual([
        'web2 failed (3)',
        'web4 not touched',
        'web5 not touched',
        'web1 ok',
        'web3 ok',
      ]);
      await expect.poll(async () => (await team.api('lead', `history/${id}`)).stopReason).toContain('The gateway');
    });
  });
}
