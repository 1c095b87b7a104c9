import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';

afterEach(() => vi.unstubAllEnvs());

const KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
const CLOSED = [
  ...['.ssh/id_ed25519', '.ssh/authorized_keys', '.aws/credentials', '.bashrc', '.config/systemd/user/a.service'],
  ...['app/.env', 'app/.env.production', 'app/tls/server.key', 'backup/.ssh/config', 'backup/id_rsa.bak'],
  ...['site/.htpasswd', 'deploy', 'dotfiles/zshrc', 'app/.git/config', 'app/.git/hooks/pre-commit', 'app/lib/.git'],
];
const OPEN = ['notes.txt', 'app/.gitignore', 'app/.env.example', 'app/key.ts', 'id_rsa.pub', 'dotfiles/README'];

async function editor(options) {
  const home = tempFolder({ ...Object.fromEntries([...CLOSED, ...OPEN].map((name) => [name, 'text\n'])), deploy: KEY });
  symlinkSync('dotfiles/zshrc', join(home, '.zshrc'));
  symlinkSync('.aws', join(home, 'shortcut'));
  vi.stubEnv('HOME', home);
  const { call } = await openGateway(configFile({ builtins: { files: options } }));
  const view = (file_path) => call('file_edit', { operation: 'view', file_path });
  const append = (file_path) => call('file_edit', { operation: 'append', file_path, content: 'more' });
  return { home, view, append };
}

describe('file_edit', () => {
  test('with no options, closes dotfiles and keys, and names the root that would open them', async () => {
    const { home, view, append } = await editor({});
    const refused = { isError: true, text: expect.stringContaining('to builtins.files.roots') };
    for (const name of [...CLOSED, '.zshrc', 'shortcut/credentials', '.bash_login', 'app/../.bashrc']) {
      expect(await view(name), name).toMatchObject(refused);
      expect(await append(name), name).toMatchObject(refused);
    }
    expect(readFileSync(join(home, '.bashrc'), 'utf8')).toBe('text\n');
    for (const name of OPEN) expect(await append(name), name).toMatchObject({ isError: false });
  });

  test('a root opens what it names, and nothing beside it', async () => {
    const { view, append } = await editor({
      roots: ['~/app', '~/app/.git/hooks', '~/.ssh', '~/.bashrc', '~/app/.env', '~/.zshrc'],
    });
    for (const name of ['~/.ssh/id_ed25519', '~/.bashrc', '.env', '~/.zshrc', '.git/hooks/pre-commit']) {
      expect(await append(name), name).toMatchObject({ isError: false });
    }
    for (const name of [
      '.env.production',
      '.git/config',
      '~/notes.txt',
      '~/.bashrc/../notes.txt',
      '~/dotfiles/README',
    ]) {
      expect(await view(name), name).toMatchObject({ isError: true });
    }
  });
});

test('a directory resource leaves out hidden files, and what the default profile hides', async () => {
  const names = ['.env', '.git/config', 'sub/.npmrc', 'private/plan', 'sub/page'];
  const path = configFile(
    {
      profiles: { default: { hide: ['site/private'] } },
      resources: [
        { uri: 'x://site', directory: 'site' },
        { uri: 'x://git', directory: 'site/.git' },
      ],
    },
    Object.fromEntries(names.map((name) => [`site/${name}`, 'text'])),
  );
  symlinkSync('.env', join(dirname(path), 'site/link'));
  const { call, read } = await openGateway(path);
  expect((await call('ListResources')).text.match(/x:\/\/[\w./]+/g)).toEqual(['x://site/sub/page', 'x://git/config']);
  for (const name of ['.env', '%2Eenv', '.git/config', 'sub/.npmrc', 'private/plan', 'link']) {
    await expect(read(`x://site/${name}`), name).rejects.toThrow();
  }
});

test('a directory resource serves no key or password file, by its name or by what it holds', async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}\n-----END PRIVATE KEY-----\n`;
  const files = { 'site/tls/server.key': 'a', 'site/prod.env': 'a', 'site/both.pem': key, 'site/page': 'a' };
  const resources = [
    { uri: 'x://site', directory: 'site' },
    { uri: 'x://named', contentFile: 'site/prod.env' },
  ];
  const { call, read } = await openGateway(configFile({ resources }, files));
  for (const name of ['tls/server.key', 'prod.env'])
    await expect(read(`x://site/${name}`)).rejects.toThrow('no resource');
  await expect(read('x://site/both.pem')).rejects.toThrow('holds a private key');
  expect((await call('SearchResources', { query: 'BEGIN' })).text).toMatch(/^No /);
  for (const resourceURI of ['x://site/page', 'x://named'])
    expect((await call('GetResource', { resourceURI })).text).toBe('a');
});
