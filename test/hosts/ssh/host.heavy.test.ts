import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../../src/catalog/content.ts';
import { CommandJob } from '../../../src/hosts/command-job.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { sshdNeeds } from '../../rigs/sshd.js';
import { newTask } from '../../state/contract.ts';
import { describeHost, servedWith, testInspect } from '../contract.ts';
import { commandOf, fleetSpec, machineOf, run, sshdForSuite } from './helpers.ts';

const OLD_BASH = process.env.SYSGATE_TEST_BASH44 ?? '';

describeNeeding('ssh', sshdNeeds, () => hostSuite(sshdForSuite()));

describeNeeding('ssh to a host with bash 4.4', { ...sshdNeeds, 'its path in SYSGATE_TEST_BASH44': OLD_BASH }, () => {
  const sshd = sshdForSuite({ settings: [`SetEnv PATH=${dirname(OLD_BASH)}:/usr/bin:/bin`] });

  test('that bash starts the commands', async () => {
    const { stdout } = await run(machineOf(sshd.sshConfig()), '/proc/$PPID/exe --version');
    expect(stdout).toContain('version 4.4');
  });

  hostSuite(sshd);
});

function hostSuite(sshd) {
  const specFor = () => fleetSpec(sshd.sshConfig(), { box: {} });
  describeHost('another host', servedWith({ hosts: ['box'] }, specFor));
  const open = () => machineOf(sshd.sshConfig());
  testInspect(open);

  test.each([
    ['a trickle', 'for i in {1..3000}; do echo $i; (( i % 50 )) || sleep 0.005; done', 3000],
    ['a flood', 'for i in {0..19}; do seq $((i * 5000 + 1)) $((i * 5000 + 5000)); sleep 0.01; done', 100_000],
  ])('no byte is lost or doubled when a job detaches in the midst of %s', async (_, script, last) => {
    const host = open();
    const whole = Array.from({ length: last }, (_, index) => index + 1).join('\n');
    const bounds = { maxStdoutBytes: 1_000_000, maxStderrBytes: 1000 };
    const format = { name: 'T', output: 'text', timeoutSeconds: 50, ignoreExitCodes: [], secrets: [], ...bounds };
    for (let round = 0; round < 2; round++) {
      const job = CommandJob.start(host, { command: commandOf(`${script}; sleep 0.2`), format, keepOutput() {} });
      await expect.poll(() => job.latest(), { interval: 1 }).not.toBe('');
      await job.detach(newTask());
      expect(textOf((await job.result).result) === whole).toBe(true);
    }
  });
}
