import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../src/config/load.ts';
import { PACK_NAMES } from '../../src/config/packs.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot } from '../helpers/files.ts';

const load = (spec) => loadConfig({ config: configFile(spec) }, {});
const toolsOf = (spec) => load(spec).config.tools;

// Loading a pack leaves its commands unchecked until they are called, so the files are also loaded as plain includes.
const asIncludes = { include: PACK_NAMES.map((name) => join(projectRoot, `config/packs/${name}.yaml`)) };

test.each([
  ['as packs', { packs: PACK_NAMES }],
  ['as includes, with a scratch space', { ...asIncludes, tmpDir: 'scratch' }],
])('no pack draws a warning, loaded %s', async (_, spec) => {
  const { code, stdout, stderr } = await runCli(['check', '--strict', '--config', configFile(spec)]);
  expect([code, stderr, stdout]).toEqual([0, '', expect.stringMatching(/41 tools.* 0 warnings/)]);
});

test("the installed service's profiles suit the tools that they are given to", async () => {
  const { profiles, packs } = parse(readFileSync(join(projectRoot, 'config/service.yaml'), 'utf8')).spec;
  const config = configFile({ listenAddr: 'unix:/run/sysgate/mcp.sock', auth: 'none', profiles, packs });
  const { stdout, stderr } = await runCli(['check', '--as-service', '--config', config]);
  expect(stderr).not.toContain('config/packs');
  expect(stdout).toContain('14 tools');
});

test('each tool either changes nothing or asks first', () => {
  const tools = toolsOf({ packs: PACK_NAMES });
  expect(tools.length).toBeGreaterThan(20);
  expect(tools.filter(({ readOnly, confirm }) => Boolean(readOnly) === Boolean(confirm))).toEqual([]);
});

test('each tool masks its output', () => {
  expect(toolsOf({ packs: PACK_NAMES }).filter(({ mask }) => !mask)).toEqual([]);
});

test("the config's own tool of the same name wins", () => {
  const tools = toolsOf({ packs: ['troubleshoot'], tools: [{ name: 'Triage', command: 'echo mine' }] });
  expect(tools.filter(({ name }) => name === 'Triage').map(({ command }) => command)).toEqual(['echo mine']);
  expect(tools).toHaveLength(14);
});

test('a pack listed twice gives different profiles and hosts to different tools', () => {
  const tools = toolsOf({
    profiles: { logs: { groups: ['adm'] } },
    hosts: { web: {} },
    packs: [
      { name: 'nginx', tools: ['NginxErrors'], profile: 'logs' },
      { name: 'nginx', tools: ['NginxErrors', 'NginxTest'], hosts: ['web'] },
    ],
  });
  expect(tools.map(({ name, profile, hosts }) => [name, profile, hosts])).toEqual([
    ['NginxErrors', 'logs', undefined],
    ['NginxTest', undefined, ['web']],
  ]);
});

test.each([
  [['troubleshoot', { name: 'troubleshoot', hosts: ['web'] }], { Triage: undefined, TriageOnHosts: ['web'] }],
  [[{ name: 'troubleshoot', hosts: ['web'] }, 'troubleshoot'], { Triage: ['web'], TriageHere: undefined }],
])('%j serves the pack in both places', (packs, expected) => {
  const tools = toolsOf({ hosts: { web: {} }, packs });
  expect(tools).toHaveLength(28);
  const triages = tools.filter(({ name }) => name.startsWith('Triage'));
  expect(Object.fromEntries(triages.map(({ name, hosts }) => [name, hosts]))).toStrictEqual(expected);
});

test('an entry that adds nothing draws a warning', () => {
  const packs = ['web', 'db'].map((host) => ({ name: 'nginx', hosts: [host] }));
  expect(load({ hosts: { web: {}, db: {} }, packs }).diagnostics).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('this entry adds nothing') },
  ]);
});

test.each([
  ['troubleshot', 'there is no pack "troubleshot". Did you mean "troubleshoot"?'],
  ['../default', 'The packs are troubleshoot, repair, packages, nginx, postgres.'],
  ['{ name: nginx, tools: [NginxTset] }', 'the nginx pack has no tool "NginxTset". Did you mean "NginxTest"?'],
  ['{ name: nginx, profile: absent }', 'absent'],
])('%s is one error, at its place in the config', (entry, message) => {
  const { config, diagnostics } = load(`spec:\n  packs:\n    - ${entry}\n`);
  expect(diagnostics).toMatchObject([
    { message: expect.stringContaining(message), place: { file: config.file, line: 3 } },
  ]);
});
