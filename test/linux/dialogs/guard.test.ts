import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { holdingDialogs, isGuarded, whileGuarded } from '../../../src/linux/dialogs/guard.ts';
import { tempFolder } from '../../helpers/files.ts';

test('the guard holds until the last dialog ends, even by failing', async () => {
  const env = { XDG_RUNTIME_DIR: tempFolder() };
  const outer = whileGuarded(env, async () => {
    await whileGuarded(env, async () => {});
    throw new Error(`guarded: ${isGuarded(env)}`);
  });
  await expect(outer).rejects.toThrow('guarded: true');
  expect(isGuarded(env)).toBe(false);
});

test('a dialog waits for input under way, and stops further input meanwhile', async () => {
  const env = { XDG_RUNTIME_DIR: tempFolder() };
  const events = [];
  let dialog;
  await holdingDialogs(env, async () => {
    dialog = whileGuarded(env, async () => events.push('opened'));
    await nextTurn();
    events.push(`landed, guarded: ${isGuarded(env)}`);
  });
  await dialog;
  expect(events).toEqual(['landed, guarded: true', 'opened']);
});

test('no dialog opens over input that does not end', async () => {
  const env = { XDG_RUNTIME_DIR: tempFolder() };
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  await holdingDialogs(env, async () => {
    const dialog = whileGuarded(env, async () => 'opened');
    vi.advanceTimersByTime(15_001);
    await expect(dialog).rejects.toThrow('no dialog was opened');
  });
  expect(isGuarded(env)).toBe(false);
});

test('a folder that others can enter is refused', () => {
  const env = { XDG_RUNTIME_DIR: tempFolder() };
  mkdirSync(join(env.XDG_RUNTIME_DIR, 'sysgate-dialogs'), { mode: 0o755 });
  expect(() => isGuarded(env)).toThrow('it is not private');
});
