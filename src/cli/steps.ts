import type { Machine } from '../install/machine.ts';
import type { Step } from '../install/steps.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Flags } from './flags.ts';
import { print } from './output.ts';

/** Prints each step, and carries it out unless this is a dry run. */
export async function carryOut(steps: readonly Step[], machine: Machine, { dryRun, verbose }: Flags): Promise<void> {
  for (const step of steps) {
    print(dryRun ? `would ${step.description}` : step.description);
    if (verbose && step.text) print(step.text.replace(/^(?=.)/gm, '    '));
    try {
      if (!dryRun) await step.carryOut(machine);
    } catch (error) {
      throw new UserError(`Stopped here: ${messageOf(error)}\nMend that, and run this again to finish.`);
    }
  }
  if (dryRun) print('\nNothing was changed.');
}
