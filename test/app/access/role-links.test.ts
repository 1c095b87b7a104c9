import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';

async function library() {
  const config = configFile(
    {
      tmpDir: 'scratch',
      roles: {
        reader: { tools: ['*'], resources: ['docs://d/pub/*', 'page://pub/*'] },
        lead: { resources: ['*'] },
      },
      resources: [
        { uri: 'docs://d', directory: 'd' },
        { uri: 'page://{+x}', command: 'cat -- {{x}}', parameters: [{ name: 'x', type: 'file', under: 'd' }] },
      ],
    },
    { 'd/pub/open.txt': 'open', 'd/priv/pay.txt': 'salaries' },
  );
  const link = (target, name) => symlinkSync(target, join(config, '../d/pub', name));
  link('../priv', 'folder');
  link('../priv/pay.txt', 'file.txt');
  link('open.txt', 'near.txt');
  const { call } = await openGateway(config);
  return (role) => (name, args) => call(name, args, { caller: { name: role, roles: [role], via: 'token' } });
}

test.each(['docs://d/pub/file.txt', 'docs://d/pub/folder/pay.txt', 'page://pub/file.txt', 'page://pub/folder/pay.txt'])(
  '%s is read only by a role that also grants where the link leads',
  async (resourceURI) => {
    const as = await library();
    expect((await as('reader')('GetResource', { resourceURI })).text).toContain('There is no resource');
    expect((await as('reader')('CopyResourceToFile', { resourceURI, path: 'a' })).isError).toBe(true);
    expect((await as('lead')('GetResource', { resourceURI })).text).toBe('salaries');
  },
);

test('a link within what the role grants works, and one beyond it is neither listed nor searched', async () => {
  const call = (await library())('reader');
  for (const resourceURI of ['docs://d/pub/near.txt', 'page://pub/near.txt']) {
    expect((await call('GetResource', { resourceURI })).text).toBe('open');
  }
  expect((await call('ListResources', {})).text).toBe('docs://d/pub/near.txt\ndocs://d/pub/open.txt');
  expect((await call('SearchResources', { query: 'salaries' })).text).toBe('No resource matches.');
});
