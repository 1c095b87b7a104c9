// The repair pack's tests. They share the machine of servers.heavy.test.ts.
import { beforeAll, expect, test } from 'vitest';

export function repairTests({ shell, serve }) {
  let ok, error, asked;
  beforeAll(async () => {
    ({ ok, error, asked } = await serve('root', 'repair'));
  });
  const undo = (result) => ok('UndoChange', JSON.parse(/UndoChange ({.*})/.exec(result)[1]));
  async function expectRefused(tool, args, reason) {
    const before = asked.length;
    expect(await error(tool, args)).toContain(reason);
    expect(asked).toHaveLength(before);
  }

  test('a log is rotated or emptied under its writer', async () => {
    const path = '/var/log/app/app.log';
    await shell(`mkdir /var/log/app; mount -t tmpfs -o size=1m tmpfs /var/log/app
      seq 1000 >${path}; chown daemon:adm ${path}; chmod 640 ${path}
      systemd-run --unit=writer -p Type=exec -p StandardOutput=append:${path} sleep infinity`);
    const rotated = await ok('RotateLog', { path });
    expect(rotated).not.toContain('gzip:');
    const [, copy] = /are in (\S+)/.exec(rotated);
    expect(asked.at(-1)).toMatch(/under 100 MiB, daemon:adm.*open in: writer\.service/s);
    expect(await shell(`zcat ${copy} | cmp - <(seq 1000); stat -c '%U:%G %a' ${copy}; wc -c <${path}`)).toBe(
      'daemon:adm 640\n0',
    );

    await shell(`rm ${copy}; base64 /dev/urandom >>${path} || true`);
    const full = await shell(`cksum /var/log/app/*`);
    expect(await error('RotateLog', { path })).toContain('TruncateLog needs no space');
    expect(await shell(`cksum /var/log/app/*`)).toBe(full);
    expect(await ok('TruncateLog', { path })).toContain('freed 1024 KiB');
    expect(await shell(`wc -c <${path}`)).toBe('0');
  });

  test('what is no log is never emptied', async () => {
    await shell(
      'ln -s /etc/passwd /var/log/link.log; ln /etc/group /var/log/hard.log; head -c 99 /dev/zero >/var/log/wtmp',
    );
    await expectRefused('TruncateLog', { path: '/etc/passwd' }, 'under /var/log');
    await expectRefused('TruncateLog', { path: '/var/log/link.log' }, 'a link that leads out');
    await expectRefused('TruncateLog', { path: '/var/log/hard.log' }, 'has another name');
    await expectRefused('RotateLog', { path: '/var/log/wtmp' }, 'not a text log');
  });

  test('the journal is cut down', async () => {
    await shell('echo an old entry | systemd-cat; until journalctl | grep -q "an old entry"; do sleep 0.1; done');
    expect(await ok('VacuumJournal', { megabytes: 1 })).toContain('take up');
    expect(await shell('journalctl')).not.toContain('an old entry');
  });

  test('a process gets its signal, and the gateway does not', async () => {
    const pid = Number(await shell('systemd-run --unit=hog -p Type=exec sleep 999; systemctl show -P MainPID hog'));
    expect(await ok('SignalProcess', { pid })).toContain('has ended');
    expect(asked.at(-1)).toMatch(/TERM goes to sleep .* in hog\.service.*runs: \S*sleep 999/s);
    await expectRefused('SignalProcess', { pid }, 'There is no process');
    const gateway = Number(await shell('pgrep -nf "[-]-transport stdio"'));
    await expectRefused('SignalProcess', { pid: gateway }, 'This call runs under');
  });

  test.each([
    [false, 'masked'],
    [true, 'masked-runtime'],
  ])('a mask is removed, and put back (runtime: %s)', async (runtime, state) => {
    const stateNow = () => shell('systemctl is-enabled cron || true');
    await expectRefused('UnmaskUnit', { unit: 'cron' }, 'is not masked');
    await shell(`systemctl mask ${runtime ? '--runtime' : ''} cron`);
    await expectRefused('UnmaskUnit', { unit: 'cron', runtime: !runtime }, 'the other value of runtime');
    const result = await ok('UnmaskUnit', { unit: 'cron', runtime });
    expect(await stateNow()).toBe('disabled');
    await undo(result);
    expect(await stateNow()).toBe(state);
    await shell('systemctl unmask cron; systemctl unmask --runtime cron');
  });

  test('systemd reads an edited unit', async () => {
    await shell(`printf '[Service]\\nExecStart=sleep infinity\\n' >/etc/systemd/system/edited.service
      systemctl start edited; echo Nice=5 >>/etc/systemd/system/edited.service`);
    await ok('ReloadSystemd');
    expect(asked.at(-1)).toMatch(/have changed: .*edited\.service/);
    expect(await shell('systemctl show -P Nice edited')).toBe('5');
  });

  test('only a stale lock is removed, and it can be put back', async () => {
    await shell(`cd /var/lib; echo 3999999 | tee stale.pid data.txt; echo 1 >live.pid; seq -f 'v%g' 99 >yarn.lock
      systemd-run flock /var/lib/held.lock sleep infinity; until grep -q FLOCK /proc/locks && [ -e held.lock ]; do sleep 0.1; done`);
    await expectRefused('ClearStaleLock', { path: '/var/lib/live.pid' }, 'which is running');
    await expectRefused('ClearStaleLock', { path: '/var/lib/held.lock' }, 'is held by PID');
    await expectRefused('ClearStaleLock', { path: '/var/lib/data.txt' }, 'not named like a lock');
    await expectRefused('ClearStaleLock', { path: '/var/lib/yarn.lock' }, 'more than a lock');
    await expectRefused('ClearStaleLock', { path: '/var/lib/dpkg/lock' }, 'FinishPackageRun');
    const result = await ok('ClearStaleLock', { path: '/var/lib/stale.pid' });
    await shell('test ! -e /var/lib/stale.pid');
    await undo(result);
    expect(await shell('cat /var/lib/stale.pid')).toBe('3999999');
  });

  test('a package run that was killed is finished', async () => {
    await expectRefused('FinishPackageRun', {}, 'No package run was interrupted');
    await shell(`mkdir -p /root/killed/DEBIAN; cd /root
      printf 'Package: killed\\nVersion: 1\\nArchitecture: all\\nMaintainer: ops\\nDescription: A test\\n' >killed/DEBIAN/control
      printf '#!/bin/sh\\n! mkdir /run/once || kill -KILL $PPID\\n' | install /dev/stdin killed/DEBIAN/postinst
      dpkg-deb --build killed; dpkg --install killed.deb || true`);
    expect(await ok('FinishPackageRun')).toContain('Every package is fully installed.');
    expect(asked.at(-1)).toContain('killed 1: install ok half-configured');
  });
}
