import { expect, test } from 'vitest';
import { firstWindow } from '../../src/desktop/actions/first-window.ts';

// A real application shows this only when the machine stalls it, so the window and its answer are faked.
test('a launched window is given with the title that it has once it can be read', async () => {
  let title = 'Office';
  const opened = async () => [{ id: '0x1', pid: process.pid, focused: true, title }];
  async function unreadiness() {
    title = 'Untitled 1 - Office';
  }
  const turn = { view: { unreadiness }, signal: new AbortController().signal };
  const { window, remark } = await firstWindow(process.pid, opened, 30_000, turn);
  expect([window.title, remark]).toEqual(['Untitled 1 - Office', undefined]);
});
