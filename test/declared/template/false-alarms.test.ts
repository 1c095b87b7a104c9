import { expect, it } from 'vitest';
import { commandsIn, compile } from './rig.ts';

const commands = commandsIn('safe-commands.txt').map(({ command }) => command);

const specs = { x: {}, y: {}, n: { type: 'integer' }, list: { type: 'array' } };

it('has nothing to say of a safe command, but that make takes plain values', () => {
  const alarms = commands.flatMap((command) =>
    compile(command, specs).problems.map(({ severity }) => [severity, command]),
  );
  expect(commands.length).toBeGreaterThanOrEqual(150);
  expect(alarms).toEqual([['note', 'make -C /srv/app deploy ENV={{x}}']]);
});

it('takes text with spaces, quotes and marks in each but make', () => {
  const text = `Ann's "big" file (2) & more; 100%`;
  const refusing = commands.filter((command) => {
    try {
      compile(command, specs).render({ x: text, y: text, n: 5, list: [text] });
      return false;
    } catch {
      return true;
    }
  });
  expect(refusing).toEqual(['make -C /srv/app deploy ENV={{x}}']);
});

it('lets each be called with ordinary values', () => {
  const args = { x: 'web-01', y: 'two words', n: 5, list: ['a-b', 'c d'] };
  for (const command of commands) expect(() => compile(command, specs).render(args), command).not.toThrow();
});
