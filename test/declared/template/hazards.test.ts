import { expect, it } from 'vitest';
import { UserError } from '../../../src/support/errors.ts';
import { commandsIn, compile } from './rig.ts';
import { MARKERS, workshop } from './stand-ins.ts';

it.each(commandsIn('hazards.txt'))('stops $heading in $command', async ({ heading: value, command }) => {
  const shop = workshop();
  expect(await shop.isReal(command, value)).toBe(true);
  expect(await shop.defence(command, value)).toMatch(/^(error|refused)$/);
});

it.each(commandsIn('hazards-not-run.txt'))('refuses $command, or its hostile values', ({ command }) => {
  const { problems, render } = compile(command);
  expect(problems).toMatchObject([{ message: expect.stringContaining('allowCode') }]);
  for (const x of MARKERS) expect(() => render({ x }), x).toThrow(UserError);
});
