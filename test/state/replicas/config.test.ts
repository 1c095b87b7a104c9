import { expect, test } from 'vitest';
import { loadConfig } from '../../../src/config/load.ts';
import { databaseUrl } from '../../../src/config/store.ts';
import { configFile } from '../../helpers/files.ts';

const URL = 'postgres://sysgate:a-secret@db.example.com/sysgate';
const load = (spec, files = {}, env = {}) => loadConfig({ config: configFile(spec, files) }, env);

test('the URL is read from a file as an editor saves it, and is not in the config', () => {
  const spec = { store: { postgres: { urlFile: 'database.url' } }, audit: { outputBytes: 100 } };
  const { config, diagnostics } = load(spec, { 'database.url': `\uFEFF${URL}\r\n` });
  expect(diagnostics).toEqual([]);
  expect(databaseUrl(config.store.postgres)).toBe(URL);
  expect(config.inputs.tokenFiles).toEqual([config.store.postgres.urlFile]);
  expect(JSON.stringify(config)).not.toContain('a-secret');
});

test('a variable or a credential can hold the URL', () => {
  expect(databaseUrl({ urlEnv: 'DATABASE_URL' }, { DATABASE_URL: URL })).toBe(URL);
  const folder = configFile({}, { database: URL }).replace('/sysgate.yaml', '');
  expect(databaseUrl({ credential: 'database' }, { CREDENTIALS_DIRECTORY: folder })).toBe(URL);
});

test.each([
  [{ urlEnv: 'UNSET' }, 'The variable UNSET is not set'],
  [{ urlEnv: 'WORDS' }, /^WORDS must hold one URL(?!.*a-secret)/],
  [{ credential: 'database' }, 'LoadCredential=database:FILE'],
  [{ urlFile: '/nonexistent/database.url' }, 'ENOENT'],
])('%j says what is wrong', (postgres, message) => {
  expect(() => databaseUrl(postgres, { WORDS: 'host=db password=a-secret' })).toThrow(message);
});

test.each([
  [{ store: { postgres: {} } }, 'needs exactly one of urlFile, urlEnv, credential'],
  [{ store: { postgres: { urlFile: 'a', urlEnv: 'B' } } }, 'needs exactly one of'],
])('%j is an error', (spec, message) => {
  expect(load(spec).diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining(message) }]);
});
