// The packages pack's scripts against Debian's builds of dnf 4, zypper and pacman, in a sandbox with its own /var and /opt.
// dnf5 is not among them, so a function stands in for one of its habits: it rejects "--".
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { projectRoot, tempFolder } from '../helpers/files.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';

// dnf starts a dozen times, which takes long on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

const PROGRAMS = ['bwrap', 'dnf', 'zypper', 'pacman', 'rpmbuild', 'createrepo_c'];
const needs = { root: process.getuid() === 0, ...Object.fromEntries(PROGRAMS.map((name) => [name, hasProgram(name)])) };

/** `publish_rpms` and `publish_for_pacman` offer shop-app and the shop-lib that it needs, at a version. */
const HELPERS = String.raw`
  dnf() { [[ " $* " != *' -- '* ]] || { echo 'Unknown argument "--"' >&2; return 2; }; command dnf --releasever=1 "$@"; }
  pacman() { command pacman --config /var/pacman.conf "$@"; }
  publish_rpms() {
    rm -rf /var/repo
    printf '%s\n' 'Name: shop-lib' "Version: $1" 'Release: 1' 'Summary: Runs the shop' 'License: MIT' 'BuildArch: noarch' \
      %description %files '%package -n shop-app' 'Summary: Runs the shop' 'Requires: shop-lib' \
      '%description -n shop-app' '%files -n shop-app' \
      '%package -n base' 'Summary: Stays' '%description -n base' '%files -n base' >/tmp/shop.spec
    rpmbuild --quiet -bb --define '_rpmdir /var/repo' --define '_topdir /tmp/build' /tmp/shop.spec
    createrepo_c --quiet /var/repo
  }
  publish_for_pacman() {
    rm -rf /var/repo; mkdir -p /var/repo; cd /var/repo
    for name in shop-lib shop-app; do
      printf 'pkgname = %s\npkgver = %s-1\narch = any\n' $name $1 >.PKGINFO
      mkdir $name-$1-1
      printf '%%FILENAME%%\n%s\n\n%%NAME%%\n%s\n\n%%VERSION%%\n%s-1\n\n' $name-$1.pkg.tar $name $1 >$name-$1-1/desc
      if [[ $name == shop-app ]]; then echo 'depend = shop-lib' >>.PKGINFO; printf '%%DEPENDS%%\nshop-lib\n\n' >>$name-$1-1/desc; fi
      tar -cf $name-$1.pkg.tar .PKGINFO
    done
    tar -czf shop.db --mtime="$1 hours" */; touch -d "$1 hours" shop.db
  }`;

const REPOSITORY = String.raw`printf '[shop]\nname=shop\nbaseurl=file:///var/repo\ngpgcheck=0\nenabled=1\n'`;
const MANAGERS = {
  dnf: {
    // With best=False, "install" leaves an installed package as it is, as dnf5's does.
    setUp: String.raw`{ printf '[main]\nbest=False\n'; ${REPOSITORY}; } >/etc/dnf/dnf.conf`,
    publish: 'publish_rpms',
    installed: "rpm -qa 'shop-*' --queryformat '%{NAME} %{VERSION}-1\\n' | sort",
  },
  zypper: {
    // zypper cannot read a database with no package in it.
    setUp: `mkdir /etc/zypp/repos.d; ${REPOSITORY} >/etc/zypp/repos.d/shop.repo; publish_rpms 1; rpm -i /var/repo/*/base*`,
    publish: 'publish_rpms',
    installed: "rpm -qa 'shop-*' --queryformat '%{NAME} %{VERSION}-1\\n' | sort",
  },
  pacman: {
    setUp: String.raw`mkdir -p /var/lib/pacman /var/cache/pacman/pkg
      printf '[options]\nSigLevel = Never\nRootDir = /opt\nDBPath = /var/lib/pacman\nLogFile = /var/log/pacman.log\n[shop]\nServer = file:///var/repo\n' >/var/pacman.conf`,
    publish: 'publish_for_pacman',
    installed: 'pacman -Q || true',
  },
};

function machineWith(manager) {
  const folder = tempFolder();
  const own = ['/var', '/opt', '/run', '/etc/dnf', '/etc/zypp'];
  spawnSync('mkdir', ['-p', ...[...own, '/var/log', '/var/tmp'].map((path) => folder + path)]);
  spawnSync('cp', ['/etc/os-release', join(folder, 'var/os-release')]);
  const run = (bind) => (script) => {
    const mounts = [...own.flatMap((path) => [bind, folder + path, path]), bind, `${folder}/var/os-release`];
    const system = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc', projectRoot];
    const sandbox = [
      ...['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', '--unshare-net', '--unshare-pid', '--chdir', '/'],
      ...system.flatMap((path) => ['--ro-bind-try', path, path]),
      ...[...mounts, '/usr/lib/os-release', ...(bind === '--ro-bind' ? ['--remount-ro', '/'] : [])],
    ];
    const scripts = `for file in ${projectRoot}/config/packs/packages/*.sh; do source $file; done`;
    const all = `${scripts}\n${HELPERS}\nfind_manager() { manager=${manager}; }\n${script}`;
    const bash = ['bash', '--norc', '-eo', 'pipefail', '-c', all];
    const env = { PATH: process.env.PATH, HOME: '/var' };
    const { status, stdout, stderr } = spawnSync('bwrap', [...sandbox, ...bash], { env });
    expect(status, `${script}: ${stdout}${stderr}`).toBe(0);
    return String(stdout);
  };
  return { change: run('--bind'), look: run('--ro-bind') };
}

describeNeeding('other package managers', needs, () => {
  test.each(Object.keys(MANAGERS))('%s installs, updates and removes as planned', (manager) => {
    const { setUp, publish, installed } = MANAGERS[manager];
    const { change, look } = machineWith(manager);
    change(`${setUp}\n${publish} 1; refresh_packages`);
    expect(look('plan_package_change install shop-app')).toContain('shop-lib');
    expect(change('search_packages shop; install_packages shop-app; package_info shop-app')).toContain('shop-app');

    change(`${publish} 2; refresh_packages`);
    const plan = look('plan_package_change install shop-app');
    expect([plan, look('plan_package_change upgrade')]).toEqual([
      expect.stringContaining('shop-app'),
      expect.stringContaining('shop-lib'),
    ]);
    expect(look('plan_package_change install shop-app')).toBe(plan);
    expect(change(`install_packages shop-app >&2; ${installed}`)).toBe('shop-app 2-1\nshop-lib 1-1\n');

    expect(look('plan_package_change remove shop-lib')).toContain('shop-app');
    expect(change(`remove_packages shop-lib >&2; ${installed}`)).toBe('');
  });

  test('on Tumbleweed an upgrade follows the release, even to a lower version', () => {
    const { setUp, installed } = MANAGERS.zypper;
    const { change } = machineWith('zypper');
    change(`${setUp}; publish_rpms 2; refresh_packages; install_packages shop-lib; publish_rpms 1; refresh_packages`);
    const upgrade = `upgrade_packages >&2; ${installed}`;
    expect(change(upgrade)).toBe('shop-lib 2-1\n');
    expect(change(`echo 'ID="opensuse-tumbleweed"' >/var/os-release; ${upgrade}`)).toBe('shop-lib 1-1\n');
  });
});
