import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NOT_KNOWN } from '../../../src/hosts/ssh/unreachable.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { sshdNeeds } from '../../rigs/sshd.js';
import { begin, linkTo, machineOf, poolOf, run, sleeper, sshdForSuite } from './helpers.ts';

const SHELLS = ['bash', 'dash', 'zsh', 'tcsh', 'fish'];
const needs = { ...sshdNeeds, ...Object.fromEntries(SHELLS.map((shell) => [shell, hasProgram(shell)])) };
const VALUES = [
  '',
  ' a  b ',
  "it's",
  '"$(touch M)" `touch M` !! ~ * \\',
  'two\nlines\n\n',
  '\r\x01\x7f',
  'þ漢😀',
  '-n',
];

describeNeeding('commands over ssh', needs, () => {
  const sshd = sshdForSuite({ users: Object.fromEntries(SHELLS.map((shell) => [shell, `/usr/bin/${shell}`])) });

  test.each(SHELLS)('values arrive byte for byte where the login shell is %s', async (shell) => {
    const value = VALUES.join('|');
    const script = 'printf "%s\\0" "$@" "$V"; cat; id -un >&2';
    const result = await run(machineOf(sshd.sshConfig(), shell), ['/bin/sh', '-c', script, '-', ...VALUES], {
      env: { V: value, PATH: '/usr/bin' },
      stdin: value,
    });
    expect(result).toMatchObject({ code: 0, stdout: [...VALUES, value, value].join('\0'), stderr: `${shell}\n` });
  });

  test("a command gets none of the login's chatter, variables or descriptors", async () => {
    writeFileSync(
      sshd.path('/home/bash/.bashrc'),
      'echo hello; echo warning >&2; export LEAK=1; f() { :; }; export -f f',
    );
    const machine = machineOf(sshd.sshConfig(), 'bash');
    const env = { PATH: '/usr/bin', secrets: 'a', places: 'b', mark: 'c' };
    const { stdout, stderr } = await run(machine, ['env'], { env });
    const variables = stdout
      .trim()
      .split('\n')
      .filter((line) => !/^(PWD|SHLVL|_)=/.test(line));
    expect([variables.sort(), stderr]).toEqual([['PATH=/usr/bin', 'mark=c', 'places=b', 'secrets=a'], '']);
    expect((await run(machine, ['ls', '/proc/self/fd'])).stdout).toBe('0\n1\n2\n3\n');
  });

  test('megabytes of any bytes arrive whole, and exit code 255 is the command’s own', async () => {
    const machine = machineOf(sshd.sshConfig());
    const { bytes, stderr, code } = await run(
      machine,
      'head -c 3000000 /dev/urandom | tee /home/r; sha1sum </home/r >&2; exit 255',
    );
    expect([createHash('sha1').update(bytes).digest('hex'), code]).toEqual([stderr.slice(0, 40), 255]);
  });

  test('one connection serves call after call, and closes when idle', async () => {
    const link = await linkTo(sshd);
    const machine = machineOf(sshd.sshConfig({}, { Port: link.port }), 'box', { idleSeconds: 2 });
    for (let round = 0; round < 30; round++)
      expect((await run(machine, ['echo', `${round}`])).stdout).toBe(`${round}\n`);
    expect(link.connections).toBe(1);
    await expect.poll(sshd.processes).toEqual([]);
  });

  test("a connection's later commands start as its first did, with no signal ignored or blocked", async () => {
    const machine = machineOf(sshd.sshConfig());
    const signals = async () => (await run(machine, ['grep', '-E', '^Sig(Ign|Blk)', '/proc/self/status'])).stdout;
    const first = await signals();
    expect(first).toMatch(/^SigBlk:\t0+\nSigIgn:\t0+\n$/);
    await run(machine, 'echo out; echo err >&2; exit 3', { env: { PATH: '/usr/bin', EARLIER: 'value' } });
    expect(await signals()).toBe(first);
    expect((await run(machine, ['env'])).stdout).not.toContain('EARLIER');
  });

  test("a connection goes on working after its launcher's helpers were killed", async () => {
    const link = await linkTo(sshd);
    const machine = machineOf(sshd.sshConfig({}, { Port: link.port }));
    const waiter = Number((await run(machine, 'echo $PPID')).stdout);
    process.kill(waiter, 'SIGKILL');
    await expect.poll(() => sshd.processes().some(({ pid }) => pid === waiter)).toBe(false);
    expect(await run(machine, 'echo out; echo err >&2')).toMatchObject({ code: 0, stdout: 'out\n', stderr: 'err\n' });
    expect(link.connections).toBe(1);
  });

  test('no more connections are open than maxConnections, and the rest wait their turn', async () => {
    const [config, pool] = [sshd.sshConfig(), poolOf({ maxConnections: 2 })];
    const script = 'mkdir /home/turn.$$; sleep 0.2; ls -d /home/turn.* | wc -l; rmdir /home/turn.$$';
    const results = await Promise.all([...'abcde'].map((name) => run(machineOf(config, name, {}, pool), script)));
    expect(results.map(({ stdout }) => Number(stdout) <= 2 && Number(stdout) > 0)).toEqual(Array(5).fill(true));
    const connections = () => sshd.processes().filter(({ command }) => command.endsWith('root@notty'));
    await expect.poll(() => connections().length).toBeOneOf([1, 2]);
  });

  test('what a command leaves running cannot write into a later call', async () => {
    const machine = machineOf(sshd.sshConfig());
    const daemon = 'until [ -e /home/go ]; do sleep 0.05; done; trap "" PIPE; echo forged; touch /home/wrote';
    expect(await run(machine, `setsid sh -c '${daemon}' & echo first`)).toMatchObject({ code: 0, stdout: 'first\n' });
    const second = await run(machine, 'touch /home/go; until [ -e /home/wrote ]; do sleep 0.05; done; echo second');
    expect(second.stdout).toBe('second\n');
  });

  /** A child, one in a process group of its own, and one that ignores TERM. */
  async function family(machine, rest = {}) {
    const { sleep, count } = sleeper(sshd);
    const script = `echo ran >>/home/runs; ${sleep} & timeout 400 ${sleep} & (trap '' TERM; ${sleep}) & echo started; wait`;
    writeFileSync(sshd.path('/home/runs'), '');
    const { done } = begin(machine, script, rest);
    const ending = done.catch((error) => error.message);
    await expect.poll(count).toBe(3);
    return { ending, count };
  }

  test('a timeout ends the whole group before the call returns', async () => {
    const { ending, count } = await family(machineOf(sshd.sshConfig()), { timeoutSeconds: 3 });
    expect([await ending, count()]).toMatchObject([{ kind: 'timedOut', stdout: 'started\n' }, 0]);
  });

  test('a cancellation does too', async () => {
    const cancel = new AbortController();
    const { ending, count } = await family(machineOf(sshd.sshConfig()), { signal: cancel.signal });
    cancel.abort();
    expect([await ending, count()]).toMatchObject([{ kind: 'cancelled' }, 0]);
  });

  test.each(['drop', 'silence'])(
    'after a link fault (%s) the group ends, and the command is not run again',
    async (fault) => {
      const link = await linkTo(sshd);
      const machine = machineOf(sshd.sshConfig({}, { Port: link.port }), 'box', { silenceSeconds: 4 });
      const { ending, count } = await family(machine);
      link[fault]();
      expect(await ending).toBe(NOT_KNOWN);
      await expect.poll(count).toBe(0);
      expect((await run(machine, ['cat', '/home/runs'])).stdout).toBe('ran\n');
    },
  );

  test('a connection that died while idle is replaced, and the command runs once', async () => {
    const link = await linkTo(sshd);
    const machine = machineOf(sshd.sshConfig({}, { Port: link.port }), 'box', { connectTimeoutSeconds: 4 });
    await run(machine, ['true']);
    link.silence();
    // Only a connection that has been quiet for a second is doubted.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    expect(await run(machine, 'echo once >>/home/once')).toMatchObject({ code: 0 });
    expect([readFileSync(sshd.path('/home/once'), 'utf8'), existsSync('/home/once')]).toEqual(['once\n', false]);
  });
});
