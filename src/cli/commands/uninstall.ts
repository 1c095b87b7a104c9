import { dirname } from 'node:path';
import { serviceByHand } from '../../install/by-hand.ts';
import { HOMES_FOLDER, LOG_FOLDER, SERVICE_CONFIG, STATE_FOLDER } from '../../install/layout.ts';
import { Machine, requireRootAndSystemd } from '../../install/machine.ts';
import { uninstallSteps } from '../../install/plan.ts';
import { readRecord } from '../../install/record.ts';
import { runningCommands } from '../../install/running-commands.ts';
import { UserError } from '../../support/errors.ts';
import type { Flags } from '../flags.ts';
import { print } from '../output.ts';
import { carryOut } from '../steps.ts';

export async function uninstall(flags: Flags): Promise<void> {
  requireRootAndSystemd('uninstall');
  const record = readRecord();
  if (!record && serviceByHand()) {
    throw new UserError('This service was set up by hand. Remove it the same way.');
  }
  if (!record) return print('No service is installed.');
  const running = flags.force ? [] : runningCommands();
  if (running.length > 0) {
    throw new UserError(
      `The service is running commands, which this would kill: ${running.join(', ')}. Nothing was changed.\n` +
        '"sysgate history" shows their calls. Wait until they end, or add --force.',
    );
  }
  const machine = new Machine();
  await carryOut(uninstallSteps(record), machine, flags).finally(() => machine.close());
  const kept = [dirname(SERVICE_CONFIG), STATE_FOLDER, HOMES_FOLDER, LOG_FOLDER].join(', ');
  if (!flags.dryRun) print(`\nThe service is removed. ${kept} and the users that own them are kept.`);
}
