import { expect, it } from 'vitest';
import { commandsIn, compile } from './rig.ts';

const commands = commandsIn('safe-commands.txt').map(({ command }) => command);

const specs = { x: {}, y: {}, n: { type: 'integer' }, list: { type: 'array' } };

it('refuses no safe command, and warns of at most 3 in 100', () => {
  const alarms = commands.flatMap((command) =>
    compile(command, specs)
      .problems.slice(0, 1)
      .map((problem) => ({ command, ...problem })),
  );
  expect(commands.length).toBeGreaterThanOrEqual(150);
  expect(alarms.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(alarms.length, JSON.stringify(alarms, null, 2)).toBeLessThanOrEqual(commands.length * 0.03);
});

it('lets each be called with ordinary values', () => {
  const args = { x: 'web-01', y: 'two words', n: 5, list: ['a-b', 'c d'] };
  for (const command of commands) expect(() => compile(command, specs).render(args), command).not.toThrow();
});
