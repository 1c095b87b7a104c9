// Each fault of a login, against Debian's sshd and a current one.
import { chmodSync, copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SshHost } from '../../../src/hosts/ssh/host.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { freePort, makeKey, sshdNeeds, startSshd } from '../../rigs/sshd.js';
import { machineOf, poolOf, run, sshdForSuite } from './helpers.ts';

const current = process.env.SYSGATE_TEST_SSHD;
const currentNeeds = { ...sshdNeeds, 'SYSGATE_TEST_SSHD, an sshd of 9.8 or later': Boolean(current) };
const faultOf = (...machine) => run(machineOf(...machine), ['true']).catch((error) => error);

for (const [name, needs, program, settings] of [
  ["Debian's sshd", sshdNeeds, undefined, []],
  ['a current sshd', currentNeeds, current, ['PerSourcePenalties no']],
]) {
  describeNeeding(`login faults with ${name}`, needs, () => {
    const users = { jumper: '/bin/sh', asker: '/bin/bash', closed: '/bin/sh' };
    const closed = ['Match User closed', 'AllowTcpForwarding no'];
    const sshd = sshdForSuite({ program, users, settings: [...settings, 'Banner /home/banner', ...closed] });

    test('the machine with the fault is named, and no banner is taken for the cause', async () => {
      writeFileSync(sshd.path('/home/banner'), 'Idle sessions are timed out.\n');
      const folder = tempFolder();
      writeFileSync(join(folder, 'changed'), `rig ${makeKey(join(folder, 'other'))}\n`);
      const config = sshd.sshConfig({
        gone: { Port: await freePort() },
        rekeyed: { UserKnownHostsFile: join(folder, 'changed') },
        middle: { ProxyJump: 'gone' },
        a: { ProxyJump: 'gone' },
        b: { ProxyJump: 'jumper,rekeyed' },
        c: { ProxyJump: 'jumper', Port: await freePort() },
        d: { ProxyJump: 'middle' },
        e: { ProxyJump: 'jumper', User: 'nobody-there' },
        f: { ProxyJump: 'closed' },
      });
      const byCommand = sshd.sshConfig({ g: { ProxyCommand: `ssh -F ${config} gone -W %h:%p` } });
      const reasons = [];
      for (const host of 'abcdef') reasons.push((await faultOf(config, host)).reason);
      reasons.push((await faultOf(byCommand, 'g')).reason);
      expect(reasons).toEqual(
        [
          /^The jump host gone is down/,
          /^The jump host rekeyed's key has changed/,
          /^The host is down/,
          /^The jump host gone is down/,
          /^The host refused the login/,
          /^The jump host would not pass the connection on/,
          /^The jump host gone is down/,
        ].map((reason) => expect.stringMatching(reason)),
      );
      expect((await faultOf(config, 'b')).fix).toContain(`"ssh -J jumper -F ${config} rekeyed"`);
    });

    test("a proxy command's -q hides no cause, and the rest of its words are kept", async () => {
      const config = sshd.sshConfig({ gone: { Port: await freePort() } });
      const relay = `"bash -c '[ \\$0 = -q ] || exit; exec 3<>/dev/tcp/%h/%p; cat <&3 & cat >&3'" -q`;
      const outer = sshd.sshConfig({
        a: { ProxyCommand: `ssh -F ${config} -W %h:%p -q gone` },
        b: { ProxyCommand: `ssh gone -F${config} -4qW %h:%p` },
        c: { ProxyCommand: `ssh -qF ${config} jumper ${relay}` },
      });
      for (const host of 'ab') expect((await faultOf(outer, host)).reason).toMatch(/^The jump host gone is down/);
      expect((await run(machineOf(outer, 'c'), ['echo', 'there'])).stdout).toBe('there\n');
    });

    test('a key that is missing, or open to others, is named where it is the cause', async () => {
      const folder = tempFolder();
      copyFileSync(join(sshd.folder, 'client_key'), join(folder, 'open'));
      chmodSync(join(folder, 'open'), 0o644);
      const configFile = sshd.sshConfig({}, { IdentityFile: join(folder, 'none') });
      async function reasonWith(key, port = sshd.port) {
        const host = { name: 'box', groups: [], port, identityFile: join(folder, key) };
        const machine = new SshHost(poolOf(), { ...machineOf(configFile).target, host });
        return (await run(machine, ['true']).catch((error) => error)).reason;
      }
      expect(await reasonWith('missing')).toMatch(/could not use its key .*missing not accessible/);
      expect(await reasonWith('open')).toMatch(/could not use its key .*open": bad permissions/);
      expect(await reasonWith('missing', await freePort())).toMatch(/^The host is down/);
    });

    test('options for other kinds of session break no login, and no master is left', async () => {
      const socket = join(tempFolder(), 'master');
      const jumper = { ControlMaster: 'auto', ControlPersist: 30, ControlPath: socket };
      const common = { StdinNull: 'yes', SessionType: 'none', ForkAfterAuthentication: 'yes' };
      const machine = machineOf(sshd.sshConfig({ box: { ProxyJump: 'jumper' }, jumper }, common));
      expect(await run(machine, ['echo', 'through'])).toMatchObject({ code: 0, stdout: 'through\n', stderr: '' });
      expect(existsSync(socket)).toBe(false);
    });

    test.each([
      'until [[ $a == yes ]]; do echo "Accept the terms?"; read -r a; done',
      'echo "Accept the terms?"; read -r a; [[ $a == yes ]] || exit 1',
      'echo "Accept the terms?" >&2; read -r a',
    ])('a login script that asks is quoted: %s', async (script) => {
      writeFileSync(sshd.path('/home/asker/.bashrc'), `${script}\n`);
      const { reason } = await faultOf(sshd.sshConfig(), 'asker', { connectTimeoutSeconds: 4 });
      expect(reason).toMatch(/^The login worked.*\(Accept the terms\?\)/);
    });
  });
}

describeNeeding("an sshd's penalties", currentNeeds, () => {
  async function penalising() {
    const users = Object.fromEntries([1, 2, 3, 4].map((n) => [`wrong${n}`, '/bin/sh']));
    const settings = ['PerSourcePenalties authfail:60 min:150', 'Match User wrong*', 'AuthorizedKeysFile none'];
    const sshd = await startSshd({ program: current, users, settings });
    onTestFinished(() => sshd.stop());
    const [config, pool] = [sshd.sshConfig(), poolOf()];
    return { faultOn: (name) => faultOf(config, name, {}, pool) };
  }

  test('many calls to one wrong entry do not lock a correct one out', async () => {
    const { faultOn } = await penalising();
    const faults = await Promise.all(Array.from({ length: 8 }, () => faultOn('wrong1')));
    for (let call = 0; call < 4; call++) faults.push(await faultOn('wrong1'));
    expect(new Set(faults.map(({ state }) => state))).toEqual(new Set(['login refused']));
    expect(await faultOn('box')).toMatchObject({ code: 0 });
  });

  test('a penalty is named, and the next call is answered with no new login', async () => {
    const { faultOn } = await penalising();
    for (const n of [1, 2, 3, 4]) await faultOn(`wrong${n}`);
    const fault = await faultOn('box');
    expect(fault).toMatchObject({ state: 'turned away', reason: expect.stringContaining('PerSourcePenalties') });
    expect(await faultOn('box')).toBe(fault);
  });
});
