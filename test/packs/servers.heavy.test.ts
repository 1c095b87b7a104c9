import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { bootSystemd, systemdNeeds } from '../rigs/systemd.ts';
import { repairTests } from './repair.ts';
import { serveOn } from './rig.ts';

/** `publish VERSION` makes a local repository, apt's only source, with shop-app and the shop-lib that it needs. */
const REPOSITORY = `
  rm -f /etc/apt/sources.list.d/*
  echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
  cat >/usr/local/bin/publish <<'END'
#!/bin/bash -e
rm -rf /srv/repo; mkdir -p /srv/repo; cd /srv/repo
for name in shop-lib shop-app; do
  mkdir -p $name/{DEBIAN,etc}
  echo "version $1" >$name/etc/$name.conf; echo /etc/$name.conf >$name/DEBIAN/conffiles
  printf 'Package: %s\\nVersion: %s\\nArchitecture: all\\nMaintainer: ops\\nDescription: Runs the shop\\n' $name $1 >$name/DEBIAN/control
  [[ $name == shop-lib ]] || echo 'Depends: shop-lib' >>$name/DEBIAN/control
  dpkg-deb --build $name >/dev/null
  { cat $name/DEBIAN/control; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $name.deb $(stat -c %s $name.deb) $(sha256sum <$name.deb | cut -c 1-64); } >>Packages
done
END
  chmod +x /usr/local/bin/publish; publish 1`;

describeNeeding('the packs for packages, repairs, nginx and PostgreSQL', systemdNeeds, () => {
  const servers = [];
  let machine;

  async function shell(script, options = {}) {
    const { code, stdout, stderr } = await machine.exec(script, options);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }
  async function serve(user, pack) {
    servers.push(await serveOn(machine, user, { packs: [pack] }));
    return servers.at(-1);
  }

  beforeAll(async () => {
    machine = await bootSystemd();
  });
  afterAll(async () => {
    await Promise.all(servers.map(({ client }) => client.close()));
    await machine?.stop();
  });

  test('apt: search, plan, install, upgrade and remove, each change with a yes', async () => {
    await shell(REPOSITORY);
    const { ok, error, asked } = await serve('root', 'packages');
    const names = ['shop-app'];
    await ok('RefreshPackages');
    expect(await ok('SearchPackages', { text: 'shop' })).toBe('shop-app - Runs the shop\nshop-lib - Runs the shop');
    expect(await ok('PlanPackageChange', { action: 'install', names })).toMatch(/Inst shop-lib.*Inst shop-app/s);
    expect(await ok('PackageInfo', { names })).toBe('shop-app:\n  Installed: (none)\n  Candidate: 1');
    await ok('InstallPackages', { names });
    expect(await ok('ListUpgrades')).toBe('No upgrades are known.');

    await shell('publish 2.0; echo edited >/etc/shop-app.conf');
    await ok('RefreshPackages');
    expect(await ok('ListUpgrades')).toBe('upgrade: shop-app 1 -> 2.0\nupgrade: shop-lib 1 -> 2.0');
    await ok('UpgradePackages');
    expect(await shell('cat /etc/shop-{app,lib}.conf')).toBe('edited\nversion 2.0');

    expect(await ok('PlanPackageChange', { action: 'remove', names: ['shop-lib'] })).toContain('Remv shop-app');
    await ok('RemovePackages', { names: ['shop-lib'] });
    expect(await ok('PackageInfo', { names })).toContain('Installed: (none)');
    expect(asked).toHaveLength(5);
    expect(asked[1]).toContain('Install shop-app?');
    expect([asked[1], asked[3], asked[4]]).toEqual(
      ['Inst shop-lib (1', 'Inst shop-app [1] (2.0', 'Remv shop-app'].map((plan) => expect.stringContaining(plan)),
    );

    for (const name of ['cron-', '--purge', './a.deb', '?installed']) {
      expect(await error('InstallPackages', { names: [name] })).toContain('Invalid arguments');
    }
    expect(await error('InstallPackages', { names: ['shop.+'] })).toContain('Unable to locate package');
    expect(await error('RemovePackages', { names: ['shop-app+'] })).toContain('no packages found');
    expect(await error('PackageInfo', { names: ['absent'] })).toContain('No such package');
  });

  test('nginx: a bad config is named and never loaded, and the logs are summed up', async () => {
    const site = (text) => shell('cat >/etc/nginx/conf.d/app.conf', { input: text });
    await shell('systemctl start nginx');
    const { ok, error, asked } = await serve('root', 'nginx');
    await site('server {\n  lisen 81;\n}');
    expect(await error('NginxTest')).toContain('"lisen" in /etc/nginx/conf.d/app.conf:2');
    expect(await error('NginxReload')).toContain('"lisen"');

    await site(
      'server { listen 81; location /api { proxy_set_header X-Key hunter2; proxy_pass http://127.0.0.1:9300; } }',
    );
    expect(await ok('NginxTest')).toContain('test is successful');
    await ok('NginxReload');
    expect(asked).toHaveLength(2);
    expect(await ok('NginxSites')).toContain(
      '/etc/nginx/conf.d/app.conf:\n  server\n    listen 81\n    location /api\n    proxy_pass http://127.0.0.1:9300\n',
    );
    await shell(
      'curl -s --retry 30 --retry-connrefused http://127.0.0.1:81/; curl -s "http://127.0.0.1:81/api?n=[1-3]"',
    );
    await expect.poll(() => ok('NginxTraffic')).toMatch(/^4 requests, from \d.*Failing:\n {2}3 502 \/api\n/s);
    expect(await ok('NginxErrors')).toMatch(/Connection refused.*\[3 times\]$/);
    expect(await error('NginxErrors', { log: '/etc/shadow' })).toContain('under /var/log/nginx');
  });

  describe('repair', () => repairTests({ shell, serve }));

  describe('PostgreSQL', () => {
    const sql = (text) => shell(['psql', '-XAt', 'shop', '-c', text], { user: 'postgres' });
    let server;

    beforeAll(async () => {
      await shell('systemctl start postgresql; timeout 60 sh -c "until pg_isready; do sleep 0.1; done"');
      await shell('createdb shop', { user: 'postgres' });
      await sql('create table orders as select generate_series(1, 5000) id');
      server = await serve('postgres', 'postgres');
    });

    test('names the session that blocks another, and ends it', async () => {
      const { ok, error, asked } = server;
      expect(await ok('PostgresActivity')).toBe('No session is busy.');
      const session = (text) => machine.exec(['psql', 'shop', '-c', text], { user: 'postgres' });
      const holder = session('lock orders; select pg_sleep(100)');
      await expect.poll(() => sql("select count(*) from pg_stat_activity where wait_event = 'PgSleep'")).toBe('1');
      const waiter = session('select count(*) from orders');
      await expect
        .poll(() => ok('PostgresHealth'))
        .toMatch(/Connections: 3 of 100; 1 wait for a lock.*Database shop: \d/s);
      const [, pid] = /blocked by PID (\d+): select count/.exec(await ok('PostgresActivity'));
      await ok('PostgresEndSession', { pid });
      expect(asked.at(-1)).toContain(`session with PID ${pid}`);
      expect([(await holder).stderr, (await waiter).stdout]).toEqual([
        expect.stringContaining('terminating connection'),
        expect.stringContaining('5000'),
      ]);
      expect(await error('PostgresEndSession', { pid: 1 })).toContain('No session has that PID');
    });

    test('vacuums, and makes a dump that restores', async () => {
      const { ok, error } = server;
      const database = 'shop';
      await ok('PostgresVacuum', { database });
      expect(await ok('PostgresTables', { database })).toMatch(/^public.orders: \d+ kB, about \d+ rows.*vacuumed 2/);
      expect(await error('PostgresDump', { database })).toContain('cannot write /var/backups/pg');
      await shell('install -d -o postgres /var/backups/pg');
      expect(await error('PostgresDump', { database: 'absent' })).toContain('does not exist');
      expect(await error('PostgresTables', { database: 'host=elsewhere' })).toContain('Invalid arguments');
      const [, file] = /^Wrote (\S+)/.exec(await ok('PostgresDump', { database }));
      expect(await shell('stat -c "%n %a" /var/backups/pg/* $(find /var/backups/pg -name ".d*")')).toBe(`${file} 600`);
      await sql('drop table orders');
      await shell(['pg_restore', '-d', 'shop', file], { user: 'postgres' });
      expect(await sql('select count(*) from orders')).toBe('5000');
    });
  });
});
