import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { samples } from '../helpers/quick.ts';
import { SECRETS } from '../masking/corpus.ts';

async function reader() {
  const folder = tempFolder();
  const { call } = await openGateway(configFile({ packs: [{ name: 'troubleshoot', under: [folder] }] }));
  return async (name, text, line) => {
    writeFileSync(join(folder, name), text);
    return (await call('ReadSystemFile', { path: join(folder, name), line })).text;
  };
}

test('no secret of the corpus is shown', async () => {
  const read = await reader();
  // A file with a key or a hash is refused whole.
  const cases = SECRETS.filter(({ text }) => !/-----BEGIN|AGE-SECRET|:\$[y5]\$|^anna:\w{13}:/.test(text));
  for (let at = 0; at < samples(cases.length); at += 20) {
    const page = cases.slice(at, at + 20);
    const shown = await read('app.conf', page.map(({ text }) => `${text}\n`).join('--\n'));
    expect(shown).toMatch(/^1\t.*\[secret\][^[]*/s);
    expect(shown).not.toContain('For more');
    expect(page.flatMap(({ secrets }) => secrets).filter((secret) => shown.includes(secret))).toEqual([]);
  }
});

test('settings about passwords stay readable', async () => {
  const read = await reader();
  expect(await read('a.conf', 'PasswordAuthentication no\npassword_file = /etc/x\n')).toBe(
    '1\tPasswordAuthentication no\n2\tpassword_file = /etc/x',
  );
});

test('a page that starts inside a secret shows none of it', async () => {
  const read = await reader();
  const text = `password: |\n${'  two words\n'.repeat(300)}host: db\n`;
  expect(await read('a.yaml', text, 301)).toBe('301\t  [secret]\n302\thost: db\n[Lines 301 to 302 of 302.]');
});

test('a secret that the end of a long line would cut in two is masked first', async () => {
  const read = await reader();
  expect(await read('a.conf', `${'a '.repeat(185)}pg://app:${'Zq'.repeat(40)}@db\n`)).toMatch(
    /pg:\/\/app:\[secret\]@db$/,
  );
});

test.each(['.env', '.env.production', '.env-local'])('%s is refused', async (name) => {
  const read = await reader();
  expect(await read(name, 'ANYTHING=1\n')).toContain('its name is that of a key or a password file');
});

test('a search answers a right guess at a bare secret as it does a wrong one', async () => {
  const folder = tempFolder({ 'app.log': 'sending tangerine to the api\n' });
  const spec = {
    secrets: { KEY: { file: 'key' } },
    packs: [{ name: 'troubleshoot', under: [folder] }],
    resources: [{ uri: 'test://log', contentFile: join(folder, 'app.log') }],
  };
  const { call } = await openGateway(configFile(spec, { key: 'tangerine' }));
  const answers = async (text) => [
    (await call('SearchFiles', { path: folder, text })).text,
    (await call('SearchResources', { query: text })).text,
  ];
  expect(await answers('sending ta')).toEqual(await answers('sending tx'));
  expect(await answers('sending')).toEqual([expect.stringContaining('sending [secret] to'), 'test://log']);
});
