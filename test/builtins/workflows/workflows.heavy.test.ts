import { beforeAll, expect, test } from 'vitest';
import { describeNeeding } from '../../helpers/suites.ts';
import { workstationNeeds } from '../../rigs/workstation.ts';
import { BUILDER_PASSWORD, openSession } from './session.ts';

// Each test plays the model and the person, and then asks the machine itself what happened.
describeNeeding('workflows with the desktop preset', workstationNeeds, () => {
  let s;
  beforeAll(async () => {
    s = await openSession();
    return s.close;
  });

  const installed = async (pattern) =>
    (await s.asRoot(`dpkg-query -W -f '\${db:Status-Abbrev}\${Package} \${Version}\n' '${pattern}' || true`)).split(
      '\n',
    );

  test('the model starts with two tools, and finds the others in plain words', async () => {
    expect((await s.client.listTools()).tools.map(({ name }) => name)).toEqual([
      'linux_system_tool_search',
      'linux_system_tool_call',
    ]);
    for (const [query, name] of [
      ['run a shell command', 'shell_execute'],
      ['notification', 'notify'],
      ['ask the user to confirm', 'ask_user'],
      ['edit a file', 'file_edit'],
      ['run as root', 'sudo_execute'],
      ['restart a service', 'service_control'],
      ['debug dialogs', 'get_dialog_backend_stats'],
    ]) {
      const { content } = await s.client.callTool({ name: 'linux_system_tool_search', arguments: { query } });
      expect.soft(content[0].text.split(':')[0], query).toBe(name);
    }
  });

  test('1. warn about a full partition', async () => {
    const { stdout } = await s.shell('df -h');
    const [, percent] = /(\d+)% \/srv\/data$/m.exec(stdout);
    expect(percent).toBe('90');
    await s.notify('Disk space warning', `/srv/data is at ${percent}%`, 'critical');
  });

  test('2. delete old logs, only after a yes', async () => {
    await s.asUser('mkdir ~/logs; cd ~/logs; touch -d "9 days ago" a.log b.log old.txt; touch new.log');
    const find = "find ~/logs -name '*.log' -mtime +7";
    const count = (await s.shell(find)).stdout.trimEnd().split('\n').length;
    expect(count).toBe(2);
    expect(await s.confirm('Confirm deletion', `Delete ${count} logs?`, 'no')).toBe(false);
    const refused = await s.call('shell_execute', { command: `${find} -delete` }, s.approval('no'));
    expect(refused.isError).toBe(true);
    expect(await s.asUser('ls ~/logs')).toBe('a.log\nb.log\nnew.log\nold.txt');

    expect(await s.confirm('Confirm deletion', `Delete ${count} logs?`, 'yes')).toBe(true);
    await s.shell(`${find} -delete`);
    expect(await s.asUser('ls ~/logs')).toBe('new.log\nold.txt');
    await s.notify('Cleanup complete', `Deleted ${count} log files`);
  });

  test('3. install the editor that the person picks', async () => {
    const { selected } = await s.choose('Select editor', ['Code', 'Neovim', 'Emacs'], 1);
    const result = await s.sudo({ command: `apt-get install -y demo-${selected.toLowerCase()}` }, s.password());
    expect(result).toMatchObject({ exit_code: 0, method_used: 'askpass', run_as: 'root' });
    expect(await s.asUser('demo-neovim')).toBe('neovim 1');
    expect(await installed('demo-code')).not.toContain('ii demo-code 1');
    await s.notify('Installation complete', `${selected} is installed`);
  });

  test('4. set up a Git repository under a typed name', async () => {
    const { input } = await s.input('Repository name', 'my-project', 'garden');
    await s.shell(`mkdir ${input} && cd ${input} && git init`);
    expect(await s.choose('Add .gitignore?', ['Node.js', 'Python', 'None'], 0)).toMatchObject({ selected: 'Node.js' });
    await s.edit({ file_path: `${input}/.gitignore`, operation: 'create', content: 'node_modules\n' });
    expect(await s.asUser('git -C ~/garden check-ignore node_modules')).toBe('node_modules');
    await s.notify('Repository created', `${input} uses Git`);
  });

  test("5. change the prompt's colour in .bashrc", async () => {
    await s.asUser(`echo 'PS1="\\[\\e[32m\\]$ "' >>~/.bashrc; chmod 640 ~/.bashrc`);
    const old_text = (await s.shell('cat ~/.bashrc | grep PS1')).stdout.trimEnd().split('\n').at(-1);
    const { index } = await s.choose('Select colour', ['Green', 'Blue', 'Red'], 2);
    const replacement = old_text.replace('32', ['32', '34', '31'][index]);
    const diff = await s.edit({ file_path: '~/.bashrc', operation: 'replace', old_text, replacement });
    expect(diff).toContain(`-${old_text}\n+${replacement}\n`);
    expect(await s.asUser(`bash -ic 'echo "$PS1"'`)).toBe('\\[\\e[31m\\]$ ');
    expect(await s.asUser('stat -c %a:%U ~/.bashrc')).toBe(`640:${s.user}`);
    await s.notify('Config updated', 'Restart the terminal to see it');
  });

  test('6. build, and say how it went', async () => {
    const manifest = JSON.stringify({ scripts: { build: 'cp source.txt built.txt' } });
    await s.asUser(`mkdir ~/app; echo '${manifest}' >~/app/package.json; echo update-notifier=false >~/app/.npmrc`);
    const build = () => s.shell('npm run build', { working_dir: '~/app', timeout: 300 });
    await s.notify('Build started', 'Running npm', 'low');
    expect(await build()).toMatchObject({ exit_code: 1, stderr: expect.stringContaining('source.txt') });
    await s.notify('Build failed', 'source.txt is missing', 'critical');
    expect(await s.confirm('View logs?', 'Open the build log?', 'no')).toBe(false);

    await s.asUser('echo ready >~/app/source.txt');
    expect(await build()).toMatchObject({ exit_code: 0, timed_out: false });
    expect(await s.asUser('cat ~/app/built.txt')).toBe('ready');
    await s.notify('Build successful', 'Ready to deploy');
  });

  test('7. update the system through polkit', async () => {
    expect(await installed('demo-base')).toEqual(['ii demo-base 1']);
    expect(await s.confirm('System update', 'Update all packages?', 'yes')).toBe(true);
    await s.notify('Update started', 'Reading the repositories');
    const command = 'apt-get update && apt-get upgrade -y';
    const result = await s.sudo({ command, method: 'pkexec', timeout: 600 }, s.polkitPassword());
    expect(result).toMatchObject({ exit_code: 0, method_used: 'pkexec', run_as: 'root' });
    expect(await installed('demo-base')).toEqual(['ii demo-base 2']);
    await s.notify('Update complete', 'The system is up to date');
    expect(await s.confirm('Reboot?', 'Some updates need a reboot.', 'no')).toBe(false);
  });

  test('8. restart nginx', async () => {
    const mainPid = () => s.asRoot('systemctl show --value -p MainPID nginx');
    const before = await mainPid();
    const { stdout } = await s.sudo({ command: 'systemctl status nginx' }, s.password());
    expect(stdout).toContain('active (running)');
    expect(await s.confirm('Restart service', 'nginx is running. Restart it?', 'yes')).toBe(true);
    const result = await s.sudo({ command: 'systemctl restart nginx', method: 'askpass' }, s.password());
    expect(result).toMatchObject({ exit_code: 0, method_used: 'askpass' });
    const after = await mainPid();
    expect([before, '0']).not.toContain(after);
    expect(await s.asUser('curl -s http://127.0.0.1/')).toContain('Welcome to nginx');
    expect((await s.call('get_service_status', { name: 'nginx' })).text).toContain(after);
    await s.notify('Service restarted', 'nginx is running');
  });

  test('9. build a package as another user, whose helper calls sudo', async () => {
    expect(await s.confirm('Install from source', 'Build and install the browser?', 'yes')).toBe(true);
    await s.notify('Installing', 'Starting the build', 'low');
    const result = await s.sudo(
      {
        ...{ command: 'build-and-install browser', method: 'su', run_as_user: 'builder' },
        ...{ login_shell: true, nested_askpass: true, timeout: 600 },
      },
      s.password(BUILDER_PASSWORD),
      s.password(BUILDER_PASSWORD),
    );
    expect(result).toMatchObject({ exit_code: 0, method_used: 'su', run_as: 'builder' });
    expect(await s.asRoot('stat -c %U ~builder/demo-browser_1.deb')).toBe('builder');
    expect(await installed('demo-browser')).toEqual(['ii demo-browser 1']);
    await s.notify('Installation complete', 'The browser is installed');
  });

  test('10. install each tool that the person ticks', async () => {
    const { selected } = await s.tick('Development tools', ['node', 'python', 'docker'], [0, 2]);
    for (const name of selected) {
      expect(await s.sudo({ command: `apt-get install -y demo-${name}` }, s.password())).toMatchObject({
        exit_code: 0,
      });
    }
    const packages = await installed('demo-*');
    expect(packages).toEqual(expect.arrayContaining(['ii demo-node 1', 'ii demo-docker 1']));
    expect(packages).not.toContain('ii demo-python 1');
    await s.notify('Setup complete', `Installed: ${selected.join(', ')}`);
  });

  test('11. find out which dialog backends work', async () => {
    const report = async () => JSON.parse((await s.call('get_dialog_backend_stats', {})).text);
    const before = await report();
    const present = (await s.asUser('type -P kdialog zenity || true')).replaceAll('/usr/bin/', '').split('\n');
    const available = before.availableDialogBackends.filter(({ available }) => available).map(({ name }) => name);
    expect(available).toEqual(present);
    expect(await s.alert('Backend status', `Available: ${available}`)).toMatchObject({ acknowledged: true });
    expect((await report()).stats.dialog.zenity.success).toBe((before.stats.dialog.zenity?.success ?? 0) + 1);
  });
});
