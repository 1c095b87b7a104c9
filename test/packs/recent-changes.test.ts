import { expect, test } from 'vitest';
import { configFile } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';

test("RecentChanges ends with the caller's own calls that may have changed something", async () => {
  const tools = [
    { name: 'Deploy', command: 'echo {{tag}}', parameters: ['tag'] },
    { name: 'Look', command: 'true', readOnly: true },
  ];
  const { call } = await openGateway(configFile({ packs: ['troubleshoot'], tools }));
  await call('Deploy', { tag: 'v7' });
  await call('Deploy', { tag: 'v8' }, { caller: { name: 'another', roles: [] } });
  await call('Look', {});
  const { text } = await call('RecentChanges', { since: '1 minute ago' });
  expect(text).toMatch(
    /^Since .*\nNote from sysgate: the latest calls[^\n]*:\n[^\n]* Deploy tag[^\n]*v7[^\n]*\(ok, by tester, ID \w+\)$/s,
  );
});
