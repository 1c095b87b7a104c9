import { expect } from 'vitest';
import { blocks, pack } from './page.ts';

export const PACKAGE = '/usr/local/lib/node_modules/sysgate';

function taskIdIn(handle) {
  expect(handle).toContain('Task: sysgate://tasks/');
  return /tasks\/(\w+)/.exec(handle)[1];
}

/** Sets up a service by hand in `machine`, a workstation rig, and gives the means to call the service through nginx. */
export async function deploy(machine) {
  const { name, bytes } = pack();
  await machine.must(`cat > /root/${name}`, { input: bytes });
  await machine.must('echo 127.0.0.1 ops.example.com >> /etc/hosts');
  const steps = ['Copy the units', 'Configure', 'Put nginx in front'].map((heading) => blocks(heading));
  await machine.must(`cd /root\n${steps.join('')}`, { env: { npm_config_offline: 'true' } }).catch(async (error) => {
    throw new Error(`${error.message}\n${await machine.must('journalctl -u sysgate -u nginx -n 40')}`);
  });
  const password = (await machine.must('cat /root/ops.password')).trim();

  function runClient(calls, { transport = '2026', credentials = `ops:${password}`, trusts = true } = {}) {
    return machine.exec([machine.node, `${machine.checkout}/test/install/client.js`], {
      user: 'guest',
      env: trusts ? { NODE_EXTRA_CA_CERTS: '/etc/ssl/sysgate/cert.pem' } : {},
      input: JSON.stringify({ transport, credentials, calls }),
    });
  }

  async function session(calls, options = {}) {
    const { code, stdout, stderr } = await runClient(calls, options);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  const texts = async (...calls) => (await session(calls)).results.map(({ text }) => text);
  const call = async (tool, args = {}) => (await texts([tool, args]))[0];

  return {
    runClient,
    session,
    texts,
    call,
    probe: (script) => call('Probe', { script }),
    start: async (...calls) => (await texts(...calls)).map(taskIdIn),
    outcome: (taskID) => call('TaskStatus', { taskID, waitSeconds: 45 }),
  };
}
