// The packaged tools where programs are not where Debian has them, or are not GNU's. Each system is this machine's own
// programs, laid out anew in a mount namespace.
import { execFileSync } from 'node:child_process';
import { copyFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, inject, onTestFinished, test } from 'vitest';
import { projectRoot, tempFolder } from '../../helpers/files.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

const pathOf = (name) => realpathSync(execFileSync('bash', ['-c', 'type -P "$0"', name], { encoding: 'utf8' }).trim());

/** A folder of copies of programs, by name. */
function programs(names) {
  const folder = tempFolder();
  for (const name of names) copyFileSync(pathOf(name), join(folder, name));
  return folder;
}

/** A pack's tool may run on other hosts, so it looks for its programs when it is called. */
const SAYS_WHAT_IS_MISSING = /needs GNU's find/;

const NIX_PROGRAMS = '/run/current-system/sw/bin';

/** Each gives the folder that stands for /usr/bin, and further arguments for bwrap. */
const SYSTEMS = {
  NixOS() {
    // Debian's awk is a link by way of /usr/bin.
    const awk = ['--ro-bind', programs(['awk']), '/run/wrappers/bin'];
    return [programs(['env', 'sh']), '--ro-bind', '/usr/bin', NIX_PROGRAMS, ...awk];
  },
  busybox() {
    const folder = programs(['bash', 'busybox']);
    const applets = execFileSync('busybox', ['--list'], { encoding: 'utf8' }).trim().split('\n');
    for (const name of applets) if (name !== 'busybox') symlinkSync('busybox', join(folder, name));
    return [folder];
  },
};

async function packagedConfigOn(system) {
  const [bin, ...more] = SYSTEMS[system]();
  const home = tempFolder();
  const mounts = ['--dev-bind', '/', '/', '--tmpfs', '/run', '--ro-bind', bin, '/usr/bin', '--tmpfs', '/usr/sbin'];
  const node = process.execPath.startsWith('/usr/bin/') ? '/run/node' : process.execPath;
  const config = join(projectRoot, 'config/default.yaml');
  const gateway = [node, inject('program'), '--config', config, '--transport=stdio', '--enable=shell'];
  const args = ['--die-with-parent', ...mounts, '--ro-bind', process.execPath, '/run/node', ...more, ...gateway];
  const env = { HOME: home, PATH: `/usr/bin:${NIX_PROGRAMS}` };
  const transport = new StdioClientTransport({ command: 'bwrap', args, env, stderr: 'pipe' });
  const client = Object.assign(new Client({ name: 'test', version: '1.0.0' }), { log: '' });
  transport.stderr.on('data', (text) => {
    client.log += text;
  });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

describeNeeding('other systems', { bubblewrap: hasProgram('bwrap'), busybox: hasProgram('busybox') }, () => {
  test.each(Object.keys(SYSTEMS))('on %s each packaged tool works, or says why not', async (system) => {
    const client = await packagedConfigOn(system);
    const listed = (await client.listTools()).tools.map(({ name }) => name);
    const calls = [
      ['SystemInfo', {}, /Kernel: Linux/],
      ['DiskUsage', {}, /Mounted on/],
      ['ListDisks', {}, /NAME/],
      ['MemoryUsage', {}, /MemTotal: \d+ MiB/],
      ['TopProcesses', { by: 'mem', count: 3 }, /%MEM.*(\n.*\d\.\d +\d+\.\d .*){3}$/],
      ['TopProcesses', { count: 1 }, /%CPU.*\n.*\d\.\d.*$/],
      ['FindProcess', { name: 'bwrap' }, /^\d+ bwrap$/m],
      ['NetworkInterfaces', {}, /^lo: state/m],
      ['NetworkAddresses', {}, /127\.0\.0\.1/],
      ['ListeningPorts', {}, /Local Address/],
      ['shell_execute', { command: '[[ $BASH_VERSION ]] && echo bash' }, /"stdout":"bash\\n","stderr":""/],
      ['Triage', {}, system === 'busybox' ? /Could not see.*GNU's/ : /Could not see/],
      ['LargestFiles', { path: '/etc' }, /\/etc\//],
      ['InspectPath', { path: '/etc/passwd' }, /root.*\/etc\/passwd/],
      ['ReadSystemFile', { path: '/etc/login.defs' }, /login/],
      ['ListFiles', { path: '/etc' }, /root:root/],
      ['SearchFiles', { path: '/etc/passwd', text: 'root:' }, /passwd:1: root/],
      ['RecentChanges', { since: '1 minute ago' }, /^Since /],
      ['ListSchedules', {}, /Could not see: timers/],
      ['PortOwner', { port: 1 }, /\b1\b/],
      ['ProcessDetails', { pid: process.pid }, /node/],
      ['CertificateExpiry', { path: '/etc/ssl/certs/ca-certificates.crt' }, /20\d\d/],
    ];
    for (const [name, args, expected] of calls) {
      if (!listed.includes(name)) {
        expect.soft(client.log).toMatch(new RegExp(`${name}.{3} left out, because`));
        continue;
      }
      const { content, isError = false } = await client.callTool({ name, arguments: args });
      const { text } = content[0];
      if (system === 'busybox' && isError && SAYS_WHAT_IS_MISSING.test(text)) continue;
      expect.soft({ name, isError, text }).toEqual({ name, isError: false, text: expect.stringMatching(expected) });
      expect.soft(text, name).not.toMatch(/command not found|BusyBox v|(invalid|unrecognized)( option|:)/);
    }
    expect(listed).toEqual(expect.arrayContaining(['SystemInfo', 'TopProcesses', 'shell_execute']));
  });
});
