import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { makeKey, sshdNeeds } from '../../rigs/sshd.js';
import { fleetSpec, sshdForSuite } from './helpers.ts';

/** Starts an empty ssh-agent, and gives the environment that leads to it. */
async function startAgent() {
  const socket = join(tempFolder(), 'agent');
  const agent = spawn('ssh-agent', ['-D', '-a', socket], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, 'data');
  return { SSH_AUTH_SOCK: socket };
}

function askWhoLogsIn(sshConfig, hosts, env = {}) {
  const tools = [{ name: 'Ask', description: 'Ask a host.', hosts: ['all'], command: 'id -un', readOnly: true }];
  const config = configFile(fleetSpec(sshConfig, Object.fromEntries(hosts.map((name) => [name, {}])), { tools }));
  return runCli(['tool', 'Ask', '--config', config], { env });
}

describeNeeding('logging in without a plain key file', sshdNeeds, () => {
  const sshd = sshdForSuite({ users: { ops: '/bin/sh', lead: '/bin/sh', late: '/bin/sh' } });

  test("a key that only the user's agent holds logs in", async () => {
    const env = await startAgent();
    const options = { IdentityFile: 'none', IdentitiesOnly: 'no', IdentityAgent: 'SSH_AUTH_SOCK' };
    const sshConfig = sshd.sshConfig({}, options);

    const refused = await askWhoLogsIn(sshConfig, ['ops'], env);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('agent') });

    execFileSync('ssh-add', ['-q', join(sshd.folder, 'client_key')], { env: { ...process.env, ...env } });
    expect(await askWhoLogsIn(sshConfig, ['ops'], env)).toMatchObject({ code: 0, stdout: 'ops\n' });
  });

  test('a user certificate logs in, but not as another user or once it has expired', async () => {
    // The rig's client key doubles as the authority. No host below offers it as a key.
    const authority = join(sshd.folder, 'client_key');
    const trusted = join(sshd.folder, 'client_key.pub');
    writeFileSync(trusted, `cert-authority ${readFileSync(trusted, 'utf8')}`, { flag: 'a' });
    const folder = tempFolder();
    function certifiedKey(user, validity) {
      const key = join(folder, user);
      makeKey(key);
      execFileSync('ssh-keygen', ['-q', '-s', authority, '-I', user, '-n', user, '-V', validity, `${key}.pub`]);
      return { IdentityFile: key };
    }
    const ops = certifiedKey('ops', '-5m:+1h');
    const hosts = { ops, lead: ops, late: certifiedKey('late', '-2h:-1h') };
    const sshConfig = sshd.sshConfig(hosts, { IdentityFile: 'none' });

    const { stderr } = await askWhoLogsIn(sshConfig, Object.keys(hosts));
    expect(stderr).toContain('3 hosts: 2 unreachable, 1 ok.');
    expect(stderr).toContain('ok: ops\n| ops');
    expect(stderr).toContain('Permission denied');
  });
});
