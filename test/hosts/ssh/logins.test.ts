import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../../src/hosts/ssh/connection.ts';
import { Logins } from '../../../src/hosts/ssh/logins.ts';

test('one host gets four logins at once, whichever users sudo changes to', async () => {
  // No ssh is started: each login lasts until the test ends it.
  const open = vi.spyOn(Connection, 'open').mockResolvedValue({});
  onTestFinished(() => open.mockRestore());
  const logins = new Logins(100);
  const logIn = (name, runAs) => logins.open({ host: { name }, runAs }, new AbortController().signal);
  const users = [undefined, 'root', 'postgres'];
  // A user's logins take turns until one has worked.
  for (const user of users) await logIn('web1', user);

  const underWay = [];
  open.mockImplementation(({ host }) => new Promise((end) => underWay.push({ name: host.name, end })));
  for (const user of [...users, ...users]) void logIn('web1', user);
  void logIn('web2');
  const countOn = (host) => underWay.filter(({ name }) => name === host).length;
  await nextTurn();
  expect([countOn('web1'), countOn('web2')]).toEqual([4, 1]);

  underWay.find(({ name }) => name === 'web1').end({});
  await nextTurn();
  expect(countOn('web1')).toBe(5);
});
