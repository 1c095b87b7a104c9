import { expect, it } from 'vitest';
import { commandsIn, compile } from './rig.ts';
import { workshop } from './stand-ins.ts';

it.each(commandsIn('hazards.txt'))('stops $heading in $command', ({ heading: value, command }) => {
  const shop = workshop();
  expect(shop.isReal(command, value)).toBe(true);
  expect(shop.defence(command, value)).toMatch(/^(error|warning|refused)$/);
});

it.each(commandsIn('hazards-not-run.txt'))('reports $command', ({ command }) => {
  expect(compile(command).problems).toMatchObject([{ message: expect.stringContaining('allowCode') }]);
});
