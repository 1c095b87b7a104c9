// Where sudo-rs differs from sudo. `SYSGATE_TEST_SUDO=sudo-rs` runs all of execute.heavy.test.ts against it.
import { beforeAll, expect, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { sudoRsNeeds, useSudoRs } from '../../rigs/sudo-rs.ts';
import { bootWorkstation, PASSWORDS, workstationNeeds } from '../../rigs/workstation.ts';

const PROMPT = 'Authentication required';

describeNeeding('sudo_execute with sudo-rs', { ...workstationNeeds, ...sudoRsNeeds }, () => {
  let machine, desktop, admin;

  beforeAll(async () => {
    machine = await bootWorkstation();
    return machine.stop;
  });
  beforeAll(async () => {
    await useSudoRs(machine);
    desktop = await machine.login('admin');
    admin = await machine.connect('admin', { spec: { builtins: { sudo: {} } } });
    return () => admin.close();
  });

  test('preserve_env keeps the session', async () => {
    const result = admin.call('sudo_execute', { command: 'echo $(id -un) $XDG_SESSION_TYPE', preserve_env: true });
    await desktop.answer(PROMPT, PASSWORDS.admin);
    expect(await result).toMatchObject({ stdout: 'root x11\n', stderr: '', method_used: 'askpass' });
  });

  test('nested_askpass lets a sudo inside a login shell ask, and leaves `sudo -n` alone', async () => {
    const command = 'sudo -n true 2> /dev/null || echo no; sh -c "sudo id -un"';
    const args = { command, run_as_user: 'admin', login_shell: true, nested_askpass: true };
    const result = admin.call('sudo_execute', args);
    for (const title of [PROMPT, 'again']) await desktop.answer(title, PASSWORDS.admin);
    expect(await result).toMatchObject({ stdout: 'no\nroot\n', stderr: '' });
  });

  test('an unknown user is named as the cause', async () => {
    const result = await admin.call('sudo_execute', { command: 'id', method: 'askpass', run_as_user: 'nosuch' });
    expect(result.error_summary.message).toBe('There is no such user');
  });

  test('preserve_env says so when sudoers does not allow it', async () => {
    await machine.must(`echo 'guest ALL=(ALL) NOPASSWD: /usr/bin/bash' > /etc/sudoers.d/guest`);
    const guest = await machine.connect('guest', { spec: { builtins: { sudo: { approveWithoutPassword: false } } } });
    const { error_summary } = await guest.call('sudo_execute', { command: 'id', preserve_env: true });
    expect(error_summary.message).toBe('sudoers does not allow preserve_env');
  });
});
