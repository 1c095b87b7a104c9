import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { useSudoRs } from '../../rigs/sudo-rs.ts';
import { bootWorkstation, PASSWORDS, workstationNeeds } from '../../rigs/workstation.ts';

/** sudo-rs refuses a user whom no rule allows before it asks for a password. */
const onSudoRs = process.env.SYSGATE_TEST_SUDO === 'sudo-rs';

const PROMPT = 'Authentication required';
const POLKIT_PROMPT = 'Authentication';
const spec = { builtins: { sudo: {} }, approvals: { via: ['client'] }, verbose: true };
const unattended = { builtins: { sudo: { approveWithoutPassword: false } } };

/** Hard to end: it ignores TERM, and has one child in a session of its own and one that has lost its parent. */
const stubborn = (seconds) => `trap '' TERM; setsid sleep ${seconds} & (sleep ${seconds} &); echo up; sleep ${seconds}`;

describeNeeding('sudo_execute', workstationNeeds, () => {
  let machine, desktop, admin, trusted;

  beforeAll(async () => {
    machine = await bootWorkstation();
    return machine.stop;
  });
  beforeAll(() => onSudoRs && useSudoRs(machine));
  beforeAll(async () => {
    desktop = await machine.login('admin');
    [admin, trusted] = await Promise.all([
      machine.connect('admin', { spec }),
      machine.connect('trusted', { spec: unattended }),
    ]);
    return () => Promise.all([admin.close(), trusted.close()]);
  });

  const run = (client, args, options = undefined) => client.call('sudo_execute', args, options);
  const sleepers = async (seconds) => Number((await machine.exec(['pgrep', '-cfx', `sleep ${seconds}`])).stdout);
  const exists = async (path) => (await machine.exec(['test', '-e', path])).code === 0;

  async function typing(password, args, title = PROMPT) {
    const [result] = await Promise.all([run(admin, args), desktop.answer(title, password)]);
    return result;
  }

  async function install(path, text) {
    await machine.must(['tee', path], { input: `${text}\n` });
    onTestFinished(async () => void (await machine.must(['rm', path])));
  }

  /** A client whose person gives `state.action` to each approval. */
  async function approving(user) {
    const state = { asked: [], action: 'decline' };
    const onElicit = ({ message, requestedSchema }) => {
      state.asked.push(message);
      const content = Object.fromEntries(Object.keys(requestedSchema.properties).map((name) => [name, true]));
      return { action: state.action, content };
    };
    return { client: await machine.connect(user, { spec, onElicit }), state };
  }

  async function expectApproval(user, args) {
    const { client, state } = await approving(user);
    const path = `/tmp/approved-${Math.random()}`;
    const call = { command: `touch ${path}`, ...args };
    expect(await client.text('sudo_execute', call)).toContain('a person denied it');
    expect(await exists(path)).toBe(false);
    state.action = 'accept';
    expect(await run(client, call)).toMatchObject({ exit_code: 0 });
    expect(await exists(path)).toBe(true);
    expect(state.asked).toEqual([expect.stringContaining(path), expect.stringContaining('no password will be asked')]);
  }

  describe('askpass', () => {
    test('is what auto picks for a sudoer, and names the command in the notice and the dialog', async () => {
      const result = run(admin, { command: 'id -un; pwd # <b>\r\x1b\u202e' });
      await desktop.window(PROMPT);
      const shown = 'Command: id -un; pwd # <b>\\u000d\\u001b\\u202e';
      expect((await machine.must('pgrep -ax zenity')).replaceAll('\\\\', '\\')).toContain(shown);
      expect((await desktop.notifications())[0]).toMatchObject({ body: expect.stringContaining('id -un; pwd') });
      await desktop.answer(PROMPT, PASSWORDS.admin);
      expect(await result).toEqual({
        stdout: 'root\n/home/admin\n',
        stderr: '',
        exit_code: 0,
        timed_out: false,
        cancelled: false,
        method_used: 'askpass',
        run_as: 'root',
      });
    });

    test('asks only through the backend that the dialogs toolset names', async () => {
      const builtins = { sudo: {}, dialogs: { backend: 'kdialog' } };
      const client = await machine.connect('admin', { spec: { builtins } });
      expect(await client.text('sudo_execute', { command: 'true' })).toContain('Dialogs need kdialog');
    });

    test('leaves the password in no stdin, argv, environment, file or log', async () => {
      const command = 'cat; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ > /root/seen 2> /dev/null; echo done';
      expect(await typing(PASSWORDS.admin, { command })).toMatchObject({ stdout: 'done\n', stderr: '' });
      const search =
        'journalctl -a > /root/journal; grep -rlsFf - -D skip /root /home /tmp /var/log /run/user /run/sudo';
      expect((await machine.exec(search, { input: PASSWORDS.admin })).stdout).toBe('');
      expect((await machine.exec(search, { input: 'echo done' })).stdout).toMatch(
        /seen[\s\S]*journal|journal[\s\S]*seen/,
      );
      expect(admin.log()).not.toContain(PASSWORDS.admin);
    });

    test('counts one wrong password as one failure, and a cancel as none', async () => {
      const pam = [
        'required pam_faillock.so preauth',
        '[success=1 default=bad] pam_unix.so',
        '[default=die] pam_faillock.so authfail',
        'required pam_permit.so',
      ];
      await install(
        '/etc/pam.d/counting',
        `${pam.map((line) => `auth ${line}\n`).join('')}account required pam_permit.so`,
      );
      // sudo-rs has no pam_service.
      if (onSudoRs) {
        await machine.must('cp --backup=simple /etc/pam.d/counting /etc/pam.d/sudo');
        onTestFinished(async () => void (await machine.must('mv /etc/pam.d/sudo~ /etc/pam.d/sudo')));
      } else await install('/etc/sudoers.d/counting', 'Defaults pam_service=counting');
      const wrong = await typing('wrong', { command: 'touch /root/wrong' });
      expect(wrong).toMatchObject({ exit_code: 1, cancelled: false, error_summary: { type: 'auth_failed' } });
      expect((await desktop.notifications())[0]).toMatchObject({
        summary: 'Privileged command failed',
        body: expect.stringContaining('The password was wrong'),
      });
      const [cancelled] = await Promise.all([run(admin, { command: 'touch /root/wrong' }), desktop.dismiss(PROMPT)]);
      expect(cancelled).toMatchObject({ cancelled: true, error_summary: { type: 'cancelled' } });
      const controller = new AbortController();
      const abandoned = run(admin, { command: 'touch /root/wrong' }, { signal: controller.signal }).catch(() => {});
      const window = await desktop.window(PROMPT);
      controller.abort();
      await Promise.all([abandoned, window.closed()]);
      expect((await machine.must('faillock --user admin')).match(/ V$/gm)).toHaveLength(1);
      expect(await exists('/root/wrong')).toBe(false);
    });

    test('keeps the session with preserve_env, and is quiet without notify_on_error', async () => {
      const command = 'echo $XDG_SESSION_TYPE; exit 3';
      expect(await typing(PASSWORDS.admin, { command, preserve_env: true, notify_on_error: false })).toMatchObject({
        stdout: 'x11\n',
        exit_code: 3,
        error_summary: { type: 'unknown' },
      });
      expect((await desktop.notifications())[0].summary).toBe('Privileged command');
    });

    test('tells a user who is not in sudoers, for whom auto picks pkexec', async () => {
      const screen = await machine.login('guest');
      const guest = await machine.connect('guest', { spec });
      const [refused] = await Promise.all([
        run(guest, { command: 'id', method: 'askpass' }),
        onSudoRs || screen.answer(PROMPT, PASSWORDS.guest),
      ]);
      expect(refused).toMatchObject({ stdout: '', error_summary: { type: 'not_in_sudoers' } });
      const [result] = await Promise.all([
        run(guest, { command: 'id -un' }),
        screen.answer(POLKIT_PROMPT, PASSWORDS.admin),
      ]);
      expect(result).toMatchObject({ stdout: 'root\n', method_used: 'pkexec' });
    });
  });

  describe('su', () => {
    test("asks for the target's password, and starts a login shell in their home", async () => {
      await machine.must(`echo 'export GREETING=hello' >> /home/guest/.profile`);
      const args = { command: 'cat; echo $USER $PWD $GREETING', run_as_user: 'guest', login_shell: true };
      expect(await typing(PASSWORDS.guest, args)).toMatchObject({
        stdout: 'guest /home/guest hello\n',
        stderr: '',
        method_used: 'su',
        run_as: 'guest',
      });
    });

    test('reports a wrong password and a missing user', async () => {
      expect((await typing('wrong', { command: 'id', run_as_user: 'guest' })).error_summary).toMatchObject({
        type: 'auth_failed',
        context: ['su: Authentication failure'],
      });
      for (const method of ['su', 'askpass', 'pkexec']) {
        const { error_summary } = await run(admin, { command: 'id', method, run_as_user: 'nosuch' });
        expect(error_summary.message).toBe('There is no such user');
      }
    });

    test('ends the command at its timeout', async () => {
      const result = await typing(PASSWORDS.guest, { command: stubborn(901), run_as_user: 'guest', timeout: 1 });
      expect(result).toMatchObject({ stdout: 'up\n', timed_out: true });
      expect(await sleepers(901)).toBe(0);
    });

    test('lets a nested sudo ask, and masks the answer in the output', async () => {
      await machine.must(`useradd -m builder && echo builder:Build-pass-4 | chpasswd`);
      await install('/etc/sudoers.d/builder', 'builder ALL=(ALL) ALL');
      await install('/usr/local/bin/paru', '#!/bin/sh\nsudo id -un; "$SUDO_ASKPASS"');
      await machine.must('chmod +x /usr/local/bin/paru');
      const result = run(admin, { command: 'paru -S x', method: 'su', run_as_user: 'builder', login_shell: true });
      for (const title of [PROMPT, 'again', 'again']) await desktop.answer(title, 'Build-pass-4');
      const { stdout, stderr } = await result;
      expect([stdout, stderr]).toEqual([expect.stringMatching(/^root\n.+\n$/), '']);
      expect(stdout).not.toContain('Build-pass-4');
    });
  });

  describe('pkexec', () => {
    test('guards its prompt, needs no approval after it, and ends the command at its timeout', async () => {
      const result = run(admin, { command: `id -un; ${stubborn(902)}`, method: 'pkexec', timeout: 1 });
      await desktop.window(POLKIT_PROMPT);
      expect(await machine.must(`ls ${desktop.env.XDG_RUNTIME_DIR}/sysgate-dialogs`)).not.toBe('');
      await desktop.answer(POLKIT_PROMPT, PASSWORDS.admin);
      expect(await result).toMatchObject({ stdout: 'root\nup\n', timed_out: true, error_summary: { type: 'timeout' } });
      expect(await sleepers(902)).toBe(0);
    });

    test('says when there is no agent', async () => {
      const { error_summary } = await run(trusted, { command: 'id', method: 'pkexec' });
      expect(error_summary).toMatchObject({ type: 'auth_failed', message: expect.stringContaining('No polkit agent') });
    });

    test('runs nothing after a wrong password', async () => {
      const result = run(admin, { command: 'id', method: 'pkexec' });
      const window = await desktop.window(POLKIT_PROMPT);
      await window.type('wrong');
      await window.press('Return');
      // lxpolkit shows an error, and then asks again.
      await desktop.dismiss('Error');
      await desktop.dismiss(POLKIT_PROMPT);
      expect(await result).toMatchObject({ stdout: '', error_summary: { type: 'auth_failed' } });
    });

    test('closes its prompt when the call is cancelled', async () => {
      const controller = new AbortController();
      run(admin, { command: 'id', method: 'pkexec' }, { signal: controller.signal }).catch(() => {});
      const window = await desktop.window(POLKIT_PROMPT);
      controller.abort();
      await window.closed();
      await expect.poll(async () => (await machine.exec(['pgrep', '-x', 'pkexec'])).stdout).toBe('');
    });
  });

  describe('where no password is asked, approval is', () => {
    test('with NOPASSWD', () => expectApproval('trusted', {}));
    test('as root', () => expectApproval('root', {}));
    test('as root with su', () => expectApproval('root', { run_as_user: 'guest' }));

    // sudo-rs has no ticket that is good in every process.
    test.skipIf(onSudoRs)('with a cached ticket', async () => {
      await install('/etc/sudoers.d/ticket', 'Defaults timestamp_type=global');
      await machine.must('sudo -S -v', { user: 'admin', input: `${PASSWORDS.admin}\n` });
      await expectApproval('admin', {});
      await machine.must('sudo -K', { user: 'admin' });
    });

    test('with a polkit rule that says yes to one program', async () => {
      const rule = 'if (subject.user == "trusted" && /bash$/.test(action.lookup("program"))) return polkit.Result.YES;';
      await install('/etc/polkit-1/rules.d/10-yes.rules', `polkit.addRule(function (action, subject) { ${rule} });`);
      await expect.poll(async () => (await machine.exec('pkexec bash -c :; exit', { user: 'trusted' })).code).toBe(0);
      await expectApproval('trusted', { method: 'pkexec' });
    });

    test("with such a rule, though another program's polkit prompt opens in the same moment", async () => {
      // The rule has polkit's real helper started, as an agent would, and says yes while that waits for a password.
      // The pipe is also held open for writing, so that the loop never reads its end.
      const prompts = `while read _; do
        (echo cookie; sleep 600) | /usr/lib/polkit-1/polkit-agent-helper-1 admin &
      done <> /run/asked`;
      await machine.must('mkfifo -m 666 /run/asked');
      await machine.must(['systemd-run', '--unit=prompts', 'bash', '-c', prompts]);
      onTestFinished(async () => void (await machine.must('systemctl stop prompts')));
      const opening = 'polkit.spawn(["/bin/sh", "-c", "echo > /run/asked; sleep 0.5"]);';
      const rule = `if (subject.user == "guest") { ${opening} return polkit.Result.YES; }`;
      await install('/etc/polkit-1/rules.d/10-slow.rules', `polkit.addRule(function (action, subject) { ${rule} });`);
      await expect.poll(async () => (await machine.exec('pkexec bash -c :; exit', { user: 'guest' })).code).toBe(0);
      await expectApproval('guest', { method: 'pkexec' });
      await machine.must('pgrep polkit-agent-he');
    });

    test('but a NOPASSWD rule for single commands changes nothing', async () => {
      await install('/etc/sudoers.d/single', 'admin ALL=(ALL) NOPASSWD: /usr/bin/true, /usr/bin/id');
      expect(await typing(PASSWORDS.admin, { command: 'id -un' })).toMatchObject({ stdout: 'root\n' });
    });
  });

  describe('the command and its children end', () => {
    test('at the timeout', async () => {
      expect(await run(trusted, { command: stubborn(903), timeout: 1 })).toMatchObject({
        stdout: 'up\n',
        exit_code: 124,
        timed_out: true,
        error_summary: { type: 'timeout' },
      });
      expect(await sleepers(903)).toBe(0);
    });

    test('when the call is cancelled', async () => {
      const controller = new AbortController();
      run(trusted, { command: stubborn(904) }, { signal: controller.signal }).catch(() => {});
      await expect.poll(() => sleepers(904)).toBe(3);
      controller.abort();
      await expect.poll(() => sleepers(904)).toBe(0);
    });

    test.each([
      ['KILL', 905, 120],
      ['STOP', 906, 2],
    ])('when the gateway gets SIG%s', async (signal, seconds, timeout) => {
      const wrap = ['sh', '-c', `echo $$ > /tmp/gateway-${seconds}; exec "$@"`, '-'];
      const client = await machine.connect('trusted', { spec: unattended, wrap });
      run(client, { command: stubborn(seconds), timeout }).catch(() => {});
      await expect.poll(() => sleepers(seconds)).toBe(3);
      await machine.must(`kill -${signal} $(cat /tmp/gateway-${seconds})`);
      await expect.poll(() => sleepers(seconds)).toBe(0);
      await machine.exec(`kill -KILL $(cat /tmp/gateway-${seconds})`);
    });

    test('with the command, unless started with setsid', async () => {
      const command = 'sleep 907 & setsid -f sleep 908 > /dev/null 2>&1';
      const stderr = expect.stringMatching(/left running in the background was ended.*setsid/);
      expect(await run(trusted, { command })).toMatchObject({ exit_code: 0, stderr });
      expect([await sleepers(907), await sleepers(908)]).toEqual([0, 1]);
    });
  });

  test.each([
    ['command_not_found', { command: 'no-such-program' }],
    ['permission_denied', { command: 'cat /etc/shadow', method: 'askpass', run_as_user: 'guest' }],
    [
      'unknown',
      { command: 'printf "su: Authentication failure\\nx is not in the sudoers file\\nPassword: " >&2; false' },
    ],
    ['unknown', { command: 'pwd', working_dir: '/nowhere' }],
  ])('gives %s for %j', async (type, args) => {
    expect(await run(trusted, args)).toMatchObject({ stdout: '', error_summary: { type } });
  });

  test('takes working_dir as text, and leaves the command its signals and locale', async () => {
    const folder = `/root/it's $(id) é`;
    await machine.must(['mkdir', folder]);
    const { stdout } = await run(trusted, { command: 'pwd; trap -p; locale charmap', working_dir: folder });
    expect(stdout).toBe(`${folder}\nUTF-8\n`);
  });

  test('bounds long output and keeps it for ReadOutput', async () => {
    const text = await trusted.text('sudo_execute', { command: 'seq 100000' });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(64 * 1024);
    const [, id] = /ReadOutput.*?([0-9a-f]{12})/.exec(JSON.parse(text).stdout);
    expect(await trusted.text('ReadOutput', { id, pattern: '^50000$' })).toContain('50000');
  });

  test('says that a sudoers rule for single commands is not enough', async () => {
    await install('/etc/sudoers.d/single', 'guest ALL=(ALL) NOPASSWD: /usr/bin/id');
    const screen = await machine.login('guest');
    const guest = await machine.connect('guest', { spec });
    const [{ error_summary }] = await Promise.all([
      run(guest, { command: 'id' }),
      onSudoRs || screen.answer(PROMPT, PASSWORDS.guest),
    ]);
    expect(error_summary).toMatchObject({ type: 'not_in_sudoers', message: expect.stringContaining('run bash') });
  });

  test('has doctor say which methods work', async () => {
    const doctor = [machine.node, machine.program, 'doctor', '--config', trusted.config];
    const { stdout } = await machine.exec(doctor, { user: 'trusted' });
    expect(stdout).toContain('Method askpass can use sudo');
    expect(stdout).toContain('There is no desktop on which to ask for a password');
  });

  test('names NoNewPrivileges', async () => {
    const client = await machine.connect('trusted', { spec, wrap: ['setpriv', '--no-new-privs'] });
    expect(await client.text('sudo_execute', { command: 'id' })).toContain('runs with NoNewPrivileges');
  });

  test.each([
    [{ command: ' ' }, '"command" is empty'],
    [{ run_as_user: '--help' }, "must be a user's name"],
    [{ preserve_env: true, login_shell: true }, 'conflict'],
    [{ preserve_env: true, method: 'su' }, 'does not work with su'],
    [{ run_as_user: 'guest' }, 'There is no desktop'],
  ])('refuses %j', async (args, message) => {
    expect(await trusted.text('sudo_execute', { command: 'id', ...args })).toContain(message);
  });
});
