import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { startTeam, TOOLS } from '../../console/rig.ts';
import { runCli } from '../../helpers/cli.ts';
import { projectRoot } from '../../helpers/files.ts';
import { startReceiver } from '../../helpers/receiver.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

/** Each of these would do harm in a shell, in JSON, in a header, in a mail or in a chat. */
const WORD = `é "$(touch M)" \\ \`x\` <!channel>\r\n.\r\nBcc: other@example.test`;
const LINK = (id) => `https://ops.example.test/gw/console/approvals/${id}`;

const example = (name) => readFileSync(join(projectRoot, 'examples/notify', name), 'utf8');

async function askWith(notify, included, env = {}) {
  const spec = { approvals: { notify }, include: ['notify.yaml'], http: { publicUrl: 'https://ops.example.test/gw/' } };
  const team = await startTeam(spec, { files: { 'notify.yaml': included }, env });
  const id = await (await team.clientOf('ops')).ask(WORD);
  const [{ request }] = (await team.api('lead', 'approvals')).approvals;
  const summary = `Mark waits for approval, asked by token:ops: ${/^ {2}(word = .*)/m.exec(request)[1]}`;
  expect(await runCli(['check', '--strict', team.config])).toMatchObject({ code: 0 });
  return { ...team, id, summary };
}

/** Prints its port, and then each mail as Python's own parser reads it. */
const SMTP_SERVER = `
import asyncio, email, email.policy, json
from aiosmtpd.smtp import SMTP
class Printer:
    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(json.dumps({"to": envelope.rcpt_tos, "headers": dict(mail), "body": mail.get_content()}), flush=True)
        return "250 OK"
async def serve():
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(Printer(), hostname="localhost"), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.sleep(120)
asyncio.run(serve())`;

const needs = {
  curl: hasProgram('curl'),
  jq: hasProgram('jq'),
  'python3-aiosmtpd': spawnSync('/usr/bin/python3', ['-c', 'import aiosmtpd']).status === 0,
};

describeNeeding('the shipped notifications', needs, () => {
  test('a webhook gets JSON, with no markup in its text', async () => {
    const { requests, origin } = await startReceiver();
    const { id, summary } = await askWith('NotifyWebhook', example('webhook.yaml'), { WEBHOOK_URL: `${origin}/hook` });
    await expect
      .poll(() => requests)
      .toMatchObject([{ url: '/hook', headers: { 'content-type': 'application/json' } }]);
    const body = JSON.parse(requests[0].body);
    expect(body).toMatchObject({ id, tool: 'Mark', caller: 'token:ops', summary, url: LINK(id) });
    expect(body.text).toMatch(/^`Mark waits[^`<>]*` https:\S+$/);
  });

  test('ntfy gets the summary as its message, and the link to open', async () => {
    const { requests, origin } = await startReceiver();
    const { id, summary } = await askWith('NotifyNtfy', example('ntfy.yaml'), { NTFY_URL: `${origin}/approvals` });
    const headers = { title: 'Approve Mark?', click: LINK(id), priority: 'high' };
    await expect.poll(() => requests).toMatchObject([{ method: 'POST', url: '/approvals', headers, body: summary }]);
  });

  test('a mail goes to the one recipient', async () => {
    const smtp = spawn('/usr/bin/python3', ['-c', SMTP_SERVER], { stdio: ['ignore', 'pipe', 'inherit'] });
    onTestFinished(() => void smtp.kill());
    const lines = createInterface(smtp.stdout)[Symbol.asyncIterator]();
    const port = (await lines.next()).value;
    const { id, summary } = await askWith(
      'NotifyMail',
      example('mail.yaml').replace('localhost:25', `127.0.0.1:${port}`),
    );
    const mail = JSON.parse((await lines.next()).value);
    expect(mail).toMatchObject({ to: ['on-call@example.com'], headers: { Subject: 'Approve Mark?' } });
    expect(mail.body).toBe(`${summary}\n\n${LINK(id)}\n`);
  });
});

test.each([
  ['fails', 'echo "no pager" >&2; exit 1', 'no pager'],
  ['hangs', 'sleep 60', 'timed out'],
])('a notification that %s is logged, and the call can still be approved', async (_, command, cause) => {
  const pager = { name: 'Page', description: 'd', command, timeoutSeconds: 1 };
  const { server, clientOf, api, runs } = await startTeam({ approvals: { notify: 'Page' }, tools: [...TOOLS, pager] });
  const id = await (await clientOf('ops')).ask('a');
  const logged = (message) => server.logs.find(({ msg }) => msg.startsWith(message));
  await expect
    .poll(() => logged('The notification failed'))
    .toMatchObject({ call: id, cause: expect.stringMatching(new RegExp(cause, 'i')) });
  expect(logged('A call waits')).toMatchObject({ call: id, tool: 'Mark', caller: 'token:ops' });
  await api('lead', `approvals/${id}/approve`, {});
  await expect.poll(runs).toEqual(['a']);
});
