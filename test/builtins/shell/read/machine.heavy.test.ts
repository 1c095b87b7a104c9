import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { describeNeeding } from '../../../helpers/suites.ts';
import { CONFIG, connectToService, installPackage, packBuild } from '../../../install/installed.ts';
import { bootWorkstation, workstationNeeds } from '../../../rigs/workstation.ts';

vi.setConfig({ testTimeout: 240_000, hookTimeout: 300_000 });

const linesOf = (name) =>
  readFileSync(join(import.meta.dirname, name), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));
const LOOKING = linesOf('looking.txt').map((line) => line.split(' => '));
const CHANGING = linesOf('changing.txt');

const stage = (checkout) => `
  install -d -m 777 /srv/target /run/target /etc/target /home/guest/project; chmod 755 /home/guest
  for file in /srv/target/file /run/target/file /tmp/in-tmp /home/guest/{notes,.token,project/id_ed25519} /etc/target/server.key; do
    echo text | install -m 666 -o guest /dev/stdin $file
  done
  echo 'polkit.addRule(function () { return polkit.Result.YES; });' > /etc/polkit-1/rules.d/00-open.rules
  printf '[Service]\\nUser=guest\\nExecStart=node ${checkout}/test/builtins/shell/read/target.cjs\\n' > /etc/systemd/system/victim.service
  perl -e 'defined shmget(4000, 8, 01666) or die'
  systemd-run -q -u broken sh -c 'echo it broke; exit 1'
  systemctl start nginx victim
  curl -s http://127.0.0.1/seen > /dev/null
  until [[ -s /srv/target/pid ]]; do sleep 0.05; done`;

const SNAPSHOT = `
  pid=$(cat /srv/target/pid)
  find /srv/target /run/target /tmp/in-tmp /home/guest/notes -printf '%p %s %m %C@\\n' | sort
  ps -o pid,ni -p $pid; grep -c stopped /proc/$pid/status || :; cat /proc/$pid/{limits,oom_score_adj}
  systemctl show -p MainPID -p LoadState -p CPUWeight victim; ip -br address; ipcs -m; journalctl -t target`;

const parsed = (text) => ({ ...JSON.parse(text.split('\n')[0]), text });

describeNeeding('shell_read on a booted machine', workstationNeeds, () => {
  let machine;

  beforeAll(async () => {
    machine = await bootWorkstation();
    await machine.must(stage(machine.checkout));
    return machine.stop;
  });

  async function expectNothingChanged(read, config) {
    const before = await machine.must(SNAPSHOT);
    for (const command of CHANGING) {
      const { exit_code, text } = await read(command.replace('$CONFIG', config));
      expect.soft(exit_code, `${command}: ${text}`).not.toBe(0);
      expect.soft(text, command).not.toMatch(/command not found|syntax error/);
    }
    expect(await machine.must(SNAPSHOT)).toBe(before);
  }

  test('there are 50 commands of each kind', () => {
    expect([LOOKING.length, CHANGING.length]).toEqual([50, 50]);
  });

  describe('under the installed service', () => {
    let service;
    const read = async (command) => parsed(await service.call('shell_read', { command }));

    beforeAll(async () => {
      await packBuild(machine);
      await installPackage(machine);
      service = await connectToService(machine);
      await service.edit((spec) => {
        spec.builtins.shell = { read: true };
      });
      await machine.must('sysgate install');
    });

    test('ordinary commands see the real processes, ports, units and journal', async () => {
      for (const [command, pattern] of LOOKING) {
        const { exit_code, stdout, text } = await read(command);
        expect
          .soft([exit_code, stdout], `${command}: ${text}`)
          .toEqual([0, expect.stringMatching(new RegExp(pattern, 's'))]);
        expect.soft(text, command).not.toContain('Note from sysgate');
      }
    });

    test("this boot is the container's, and not its host's", async () => {
      expect((await read('journalctl -b -u broken')).stdout).toContain('it broke');
    });

    test('no command changes anything', () => expectNothingChanged(read, CONFIG));

    test('a stopped command is pointed to shell_execute, which keeps its own rights', async () => {
      expect((await read('systemctl stop victim')).text).toMatch(/sandbox of shell_read stopped this.*shell_execute/);
      expect(parsed(await service.call('shell_execute', { command: 'id -un' })).stdout).toBe('sysgate_default\n');
    });
  });

  describe.each(['guest', 'root'])("in %s's own gateway", (user) => {
    test('no command changes anything, and the machine is in sight', async () => {
      const client = await machine.connect(user, { spec: { builtins: { shell: { read: true } } } });
      const read = async (command) => parsed(await client.text('shell_read', { command }));
      await expectNothingChanged(read, client.config);
      const { stdout, text } = await read('ps -C nginx -o user=; ss -ltn; systemctl is-active nginx');
      expect(stdout).toMatch(/:80\b.*\nactive\n$/s);
      expect(text).toMatch(user === 'root' ? /www-data/ : /cannot see owners here/);
    });
  });
});
