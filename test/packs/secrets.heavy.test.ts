import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { bootSystemd, systemdNeeds } from '../rigs/systemd.ts';
import { serveOn } from './rig.ts';

// Each secret has "Zq" in it, and nothing else on the machine does.
const STAGE = String.raw`
  cat >/opt/talk <<'END'
echo 'connecting with password=Zqlogged'
printf 'password: |\n  Zqfirst line\n'; sleep 1.2
for n in 1 2 3; do echo "  Zqblock line $n"; done
printf 'one\n  two\n' | systemd-cat --identifier=other
exec perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:9777"); sleep' -- "$@"
END
  cat >/etc/systemd/system/talk.service <<'END'
[Service]
Environment=DB_PASSWORD=Zqenv "API_TOKEN=Zqtwo Zqwords" MODE=prod
ExecStart=/bin/bash /opt/talk --token Zqoption -H "Authorization: Bearer Zqheader" --password "Zqa Zqb"
END
  systemctl daemon-reload; systemctl start talk
  systemd-run --unit=crash sh -c 'echo "error: cannot reach pg://app:Zqurl${'0'.repeat(300)}@db"; exit 1' --token Zqtransient
  until grep -q :2631 /proc/net/tcp && journalctl -u talk | grep -q 'line 3' && systemctl -q is-failed crash; do sleep 0.1; done`;

describeNeeding('secrets on a real machine', systemdNeeds, () => {
  let machine;
  let root;
  const run = async (script) => (await machine.exec(script)).stdout.trim();

  beforeAll(async () => {
    machine = await bootSystemd();
    const { code, stderr } = await machine.exec(STAGE);
    expect(code, stderr).toBe(0);
    root = await serveOn(machine, 'root');
  });

  afterAll(async () => {
    await root?.client.close();
    await machine?.stop();
  });

  test.each([
    ['get_unit_file', { name: 'talk' }, 'Environment=DB_PASSWORD=[secret] "API_TOKEN=[secret]" MODE=prod'],
    ['get_service_status', { name: 'talk' }, 'connecting with password=[secret]'],
    ['get_service_status', { name: 'crash' }, '--token [secret]'],
    ['list_failed_services', {}, '--token [secret]'],
    ['get_service_logs', { name: 'talk' }, 'password=[secret]'],
    ['Triage', {}, 'cannot reach pg://app:[secret]@db'],
    ['SearchJournal', { text: '^connecting WITH' }, 'password=[secret]'],
    ['SearchJournal', { unit: 'crash' }, 'pg://app:[secret]@db'],
    ['PortOwner', { port: 9777 }, '--token [secret]'],
    ['ReadSystemFile', { path: '/etc/systemd/system/talk.service' }, 'Bearer [secret]'],
  ])('%s %j masks them', async (tool, args, shown) => {
    const text = await root.ok(tool, args);
    expect(text).toContain(shown);
    expect(text).not.toContain('Zq');
  });

  test('ProcessDetails masks each argument whole', async () => {
    const pid = Number(await run('systemctl show -P MainPID talk'));
    expect(await root.ok('ProcessDetails', { pid })).toContain(
      "--token [secret] -H 'Authorization: Bearer [secret]' --password '[secret]'",
    );
  });

  test.each([
    ['password=Zql', 'password=Zqx'],
    ['Zqblock', 'Zqblack'],
  ])('a search answers the right guess %s as it does a wrong one', async (right, wrong) => {
    const answers = (text) =>
      Promise.all([root.ok('SearchJournal', { text }), root.ok('get_service_logs', { name: 'talk', grep: text })]);
    expect(await answers(right)).toEqual(await answers(wrong));
  });

  test('a window that starts inside a secret of several lines shows none of it', async () => {
    const time = await run("journalctl -u talk -o short-unix --grep 'block line 1' | cut -d . -f 1");
    const since = `@${time}`;
    const windows = [
      ['get_service_logs', { name: 'talk', since }],
      ['get_service_logs', { name: 'talk', lines: 3 }],
      ['SearchJournal', { unit: 'talk', since }],
      ['SearchJournal', { unit: 'talk', since, text: 'secret|Zq' }],
    ];
    for (const [tool, args] of windows) {
      const text = await root.ok(tool, args);
      expect(text).toContain('[secret]');
      expect(text).not.toMatch(/Zq|connecting/);
    }
  });

  test('SearchJournal finds an entry behind several batches, and names a bad pattern', async () => {
    await run(
      "{ echo 'needle token=Zqdeep'; seq -f 'hay %g' 2500; } | systemd-cat --identifier=stack; journalctl --sync",
    );
    await expect.poll(() => root.ok('SearchJournal', { text: '^hay 2500$' })).toContain('hay 2500');
    expect(await root.ok('SearchJournal', { text: 'needle' })).toMatch(/^\S+ stack\[\d+\]: needle token=\[secret\]$/);
    expect(await root.error('SearchJournal', { text: '(' })).toContain('parenthesis');
  });
});
