import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { projectRoot, tempFolder } from '../helpers/files.ts';
import { startReceiver } from '../helpers/receiver.ts';
import { connect } from '../helpers/server.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { taskIdIn, textCalls } from '../helpers/tasks.ts';
import { programs, startExample } from '../rigs/proxy.ts';
import { PASSWORD } from '../rigs/proxy-programs.ts';
import { EXAMPLES } from '../server/webauth/shipped.ts';
import { browserForSuite, button, openPage, scrollsSideways, signIn } from './browser.ts';
import { testActivity } from './pages/activity.ts';
import { testApprovals } from './pages/approvals.ts';
import { testChanges } from './pages/changes.ts';
import { testFirefox } from './pages/firefox.ts';
import { testHosts } from './pages/hosts.ts';
import { testReplicas } from './pages/replicas.ts';
import { testTasks } from './pages/tasks.ts';
import { bearer, startTeam, teamForSuite, tokenOf, tokensOf, WITH_MARKER } from './rig.ts';

// The suites in pages/ are parts of this one, so that all share one browser.
describeNeeding('the console in Chromium', programs('chromium', 'nginx', 'curl', 'jq'), () => {
  browserForSuite();

  describe('Approvals and Tasks', () => {
    const team = teamForSuite(() => WITH_MARKER);
    testApprovals(team);
    testTasks(team);
    testFirefox(team);
  });
  testActivity();
  testChanges();
  testHosts();
  testReplicas();

  test('behind nginx, a second person is notified, approves on a phone, and finds it all after a restart', async () => {
    const chat = await startReceiver(([hook]) => `<a href="${JSON.parse(hook.body).url}">Review</a>`);
    const folder = tempFolder();
    const made = join(folder, 'release 2');
    const tools = [
      { name: 'Release', description: 'd', command: 'mkdir -v -- {{path}}', parameters: ['path'], confirm: true },
    ];
    const rig = await startExample('nginx/jwt.conf', 'sysgate', {
      tools,
      env: { WEBHOOK_URL: `${chat.origin}/hook` },
      edits: {
        '\n  auth:\n': `\n  auth:\n    tokens: ${JSON.stringify(tokensOf({ ops: ['admin'], lead: ['admin'] }))}\n`,
        'conf.d/*.yaml': `conf.d/*.yaml, ${join(projectRoot, 'examples/notify/webhook.yaml')}`,
        '# audit: { file: /var/log/sysgate/audit.jsonl }': [
          `audit: { file: ${folder}/audit.jsonl, outputBytes: 4096 }`,
          `stateDir: ${folder}/state`,
          'approvals: { via: [web], secondPerson: true, notify: NotifyWebhook }',
        ].join('\n  '),
      },
    });
    onTestFinished(rig.stop);

    const call = textCalls(await connect('old-http', rig.url, { headers: bearer('ops') }));
    const id = taskIdIn(await call('Release', { path: made }));
    await expect.poll(() => chat.requests).toHaveLength(1);

    const page = await openPage({ isMobile: true, hasTouch: true });
    async function followLink() {
      await page.goto(chat.origin);
      await page.getByRole('link', { name: 'Review' }).tap();
    }
    await followLink();
    await signIn(page, tokenOf('ops'));
    await page.getByText('This call needs a second person').waitFor();
    expect(await button(page, 'Approve').count()).toBe(0);
    await button(page, 'Sign out').tap();
    await signIn(page, tokenOf('lead'));
    const cookie = { httpOnly: true, secure: true, sameSite: 'Lax', path: '/gw/console' };
    expect(await page.context().cookies()).toMatchObject([cookie]);

    // The cookie comes along from the other site.
    await followLink();
    expect(await page.locator('.command').innerText()).toBe(`mkdir -v -- '${made}'`);
    expect(page.url()).toBe(`${rig.origin}/gw/console/approvals/${id}`);
    expect(await scrollsSideways(page)).toBe(false);
    expect(existsSync(made)).toBe(false);
    await button(page, 'Approve').tap();
    await page.getByText(/^Approved by token:lead at/).waitFor();
    expect(await call('TaskStatus', { taskID: id, waitSeconds: 20 })).toMatch(/Status: completed.*created directory/s);
    expect(existsSync(made)).toBe(true);

    await rig.restartGateway();
    await page.goto(`${rig.origin}/gw/console/activity`);
    await signIn(page, tokenOf('lead'));
    await page.getByRole('link', { name: 'Release' }).tap();
    const env = { SYSGATE_TOKEN: tokenOf('lead'), NODE_EXTRA_CA_CERTS: join(rig.folder, 'cert.pem') };
    const { stdout } = await runCli(['history', id, '--server', rig.url.replace('ops.example.test', '127.0.0.1')], {
      env,
    });
    for (const shown of [await page.locator('article').innerText(), stdout]) {
      expect(shown).toMatch(/Caller:?\s+token:ops/);
      expect(shown).toMatch(/Approval:?\s+approved by token:lead \(web\)/);
      expect(shown).toContain(`mkdir -v -- '${made}'`);
      expect(shown).toMatch(/Outcome:?\s+ok\s+Exit code:?\s+0.*created directory/s);
    }
  }, 120_000);

  test('requests come and go by themselves, never move, and can be denied by keyboard', async () => {
    const { origin, clientOf, api } = await startTeam();
    const ops = await clientOf('ops');
    const page = await openPage();
    await page.goto(`${origin}/console`);
    await signIn(page, tokenOf('lead'));
    await page.getByText('Nothing is waiting').waitFor();

    const [first, second] = [await ops.ask('a'), await ops.ask('b')];
    const card = page.locator(`#call-${second}`);
    await card.getByRole('textbox').pressSequentially('Not now');
    const timeLeft = await card.getByRole('timer').innerText();
    expect(timeLeft).toMatch(/^[3-5]:\d\d left$/);
    expect(await page.title()).toMatch(/^\(2\) Approvals/);
    const place = await card.boundingBox();

    await api('admin', `approvals/${first}/approve`, {});
    await page.locator(`#call-${first}`).getByText('Approved by token:admin').waitFor();
    expect(await card.boundingBox()).toEqual(place);
    await expect.poll(() => card.getByRole('timer').innerText()).not.toBe(timeLeft);
    await page.keyboard.press('Enter');
    await page.getByText(/^Denied by token:lead at/).waitFor();
    expect(await ops.end(second)).toContain('Their reason: Not now');
  });

  test("a task's output is live and stays text, as does every value, and a lost server is noticed", async () => {
    const { origin, clientOf, folder, server } = await startTeam();
    const hostile = `<img src=x onerror=alert(1)></pre>\u202egpj.exe\u0007${'w'.repeat(300)}`;
    const ops = await clientOf('ops');
    await ops.ask(hostile);
    await ops.call('Echo', { text: hostile });
    const task = taskIdIn(await ops.call('Follow', {}));
    const page = await openPage();
    await page.goto(`${origin}/console/tasks`);
    await signIn(page, tokenOf('lead'));

    async function expectText() {
      await page
        .getByText(/<img src=x onerror=alert\(1\)><\/pre>\\u202egpj/)
        .first()
        .waitFor();
      expect(await page.locator('main img').count()).toBe(0);
      expect(await page.content()).not.toContain('\u202e');
      expect(await scrollsSideways(page)).toBe(false);
    }
    appendFileSync(join(folder, 'feed'), `${hostile}\nline two\n`);
    await page.locator(`#output-${task}`).getByText('line two').waitFor();
    await expectText();
    await button(page.locator(`#task-${task}`), 'Cancel task').click();
    await page.locator('header').getByText('cancelled').waitFor();

    await page.getByRole('link', { name: 'Activity' }).click();
    await page.getByRole('img', { name: /\d calls, 0 failed/ }).waitFor();
    await page.getByText('Filter', { exact: true }).click();
    await page.getByLabel('Tool').fill('Echo');
    await button(page, 'Apply').click();
    await page.getByRole('img', { name: /1 call, 0 failed/ }).waitFor();
    await expectText();
    await page.getByRole('link', { name: 'Echo' }).click();
    await page.getByRole('heading', { name: 'Output' }).waitFor();
    await expectText();
    await page.getByRole('link', { name: 'Approvals' }).click();
    await button(page, 'Approve').waitFor();
    await expectText();

    await server.stop();
    await page.getByText('The server does not answer').waitFor();
  });

  for (const [example, check, needs] of EXAMPLES) {
    describeNeeding(`behind ${example}`, needs, () => {
      test('a person logs in from a link, approves, and finds both names in the history', async () => {
        const tools = [{ name: 'get_it', description: 'd', command: 'echo done', confirm: true }];
        // Basic authentication brings no groups.
        const edits = check === 'password' ? { 'viewer: { ': 'viewer: { approve: ["*"], ' } : {};
        const rig = await startExample(example, check, { tools, edits });
        onTestFinished(rig.stop);
        const call = textCalls(await connect('http-2026', rig.url, { headers: await rig.credentials('alice') }));
        const [link, id] = /https:\S+\/approvals\/(\w+)/.exec(await call('get_it', {}));
        const forged = { 'X-Remote-User': 'root', 'X-Remote-Groups': 'admin' };
        expect([302, 401]).toContain((await fetch(link, { headers: forged, redirect: 'manual' })).status);

        const page = await openPage({ httpCredentials: { username: 'alice', password: PASSWORD } });
        await page.goto(link);
        if (check === 'sysgate') await signIn(page, await rig.provider.token('ada', rig.url));
        else if (check !== 'password') {
          await page.getByRole('textbox').fill('ada');
          await page.keyboard.press('Enter');
        }
        // The script has loaded, and has worded the time.
        await page.getByText(/\d:\d\d left/).waitFor();
        const approver = await page.locator('.visitor span').innerText();
        expect(approver).toMatch(check === 'password' ? ':alice' : ':ada');
        await button(page, 'Approve').click();
        expect(await call('TaskStatus', { taskID: id, waitSeconds: 20 })).toMatch(/completed.*done/s);
        await page.getByText('completed', { exact: true }).waitFor();
        await page.getByRole('link', { name: 'Activity' }).click();
        const who = await page.locator('tr', { hasText: 'get_it' }).locator('.who').innerText();
        expect(who).toMatch(
          new RegExp(`^${check === 'sysgate' ? 'jwt' : 'proxy'}:alice.*approved by ${approver}$`, 's'),
        );
      });
    });
  }
});
