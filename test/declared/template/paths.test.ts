import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';
import { compile } from './rig.ts';

const REFUSAL = /is part of a path/;

it('deletes one site, and neither all of them nor their neighbour', async () => {
  const top = tempFolder({ 'sites/a/index': '', 'sites/b/index': '', 'keep/index': '' });
  const command = `rm -rf -- ${top}/sites/{{name}}`;
  const call = await toolWith({ command, parameters: ['name'] });
  for (const name of ['', '.', '/', './', '..', '../keep', 'a/..', 'a/../../keep'])
    expect((await call({ name })).text, name).toMatch(REFUSAL);
  const optional = await toolWith({ command, parameters: [{ name: 'name', type: 'word', required: false }] });
  expect((await optional({})).text).toMatch(REFUSAL);
  await call({ name: 'a' });
  expect([readdirSync(top), readdirSync(join(top, 'sites'))]).toEqual([['keep', 'sites'], ['b']]);
});

it.each(
  [
    ['rm', '-rf', '/srv/sites/{{x}}'],
    'rm -rf "/srv/sites/{{x}}/cache"',
    'rm -rf /srv/sites/{{x}}*',
    'base=/srv/sites; name={{x}}; rm -rf "$base/$name"',
    'rm -rf "$SITES/$_MCP_VAR_x"',
    'dir=/srv/sites/{{x}}; rm -rf "${dir%/}"',
    'name={{x}}; rm -rf "/srv/sites/${name,,}"',
    'rm -rf "/srv/sites/$(echo {{x}} | tr A-Z a-z)"',
    'wipe() { rm -rf "/srv/sites/$1"; }; wipe {{x}}',
    'cd /srv/sites/{{x}} && rm -rf ./*',
    'cd /srv/sites && rm -rf -- {{x}}',
    'for f in /srv/sites/{{x}}/*; do rm "$f"; done',
    'echo /srv/sites/{{x}} | xargs rm -rf',
    'ssh web rm -rf /srv/sites/{{x}}',
    'sudo rsync -a --delete empty/ web:/srv/sites/{{x}}',
    'docker run -v /srv/sites/{{x}}:/data wiper',
    'SITE=/srv/sites/{{x}} wipe',
    'tar -xf a.tar --directory=/srv/sites/{{x}}',
    'date > /srv/sites/{{x}}/stamp',
    'curl -X DELETE http://localhost/sites/{{x}}',
  ].map((command) => [command]),
)('keeps the value inside the folder in %j', (command) => {
  const { render } = compile(command, { x: { validator: '.*' } });
  for (const x of ['', '.', '../keep']) expect(() => render({ x }), x).toThrow(REFUSAL);
  for (const x of ['blog', 'a..b', 'blog/old', '.hidden']) expect(() => render({ x }), x).not.toThrow();
});

it.each([
  ['rm -rf {{x}}/*', { x: '' }],
  ['cd {{x}} && rm -rf ./*', { x: '' }],
  ['cd /srv; cd {{x}}; rm -rf ./*', { x: '..' }],
  ['for d in /srv/{{x}} /opt/{{x}}; do echo "$d"; done | xargs rm -rf', { x: '..' }],
  ['rm -f /backup/db-{{x}}*', { x: '' }],
  ['rm -rf /srv/{{x}}{{y}}', { x: '.', y: '.' }],
  ['rm -rf /srv/{{x}}/{{y}}', { x: 'a', y: '' }],
  ['rm -rf /srv/{{n}}', {}],
  ['rm -rf /srv/{{list}}', { list: [] }],
  ['rm -rf /srv/{{list}}', { list: ['a', '/etc'] }],
  ['rm -rf {{#each list}}/srv/{{this}} {{/each}}', { list: ['a', '..'] }],
  ['v={{x}}; rm -rf /srv/$v', { x: '*' }],
  ['v={{x}}; rm -rf /srv/$v', { x: 'a /etc' }],
  ['rm -rf "/srv/$(basename -- {{x}})"', { x: 'a/..' }],
  ['v={{x}}; rm -rf "/srv/${v##*/}"', { x: 'a/' }],
  ['while read -r v; do rm -rf "/srv/$v"; done <<< {{x}}', { x: 'a\n..' }],
  ['curl -X DELETE http://localhost/sites/{{x}}', { x: '%2e%2e/users' }],
  ['curl -X DELETE http://localhost/sites/{{x}}', { x: '?all' }],
  ['tar -czf /backup/a.tgz -C /srv/sites {{x}}', { x: '../../etc' }],
  ['tar --directory=/srv/sites -czf /backup/a.tgz -- {{x}}', { x: '/etc' }],
  ['cd /srv; rm -rf {{x}}; tar -xf /backup/a.tar -C /srv {{x}}', { x: '.' }],
  ['cd /srv/sites && tar -czf /backup/a.tgz {{x}}', { x: '../../etc' }],
  ['cd /srv/sites && tar cfz /backup/a.tgz {{x}}', { x: '/etc' }],
  ['cd /srv/sites && tar -czf /backup/a.tgz {{x}} -C / etc/hosts', { x: '..' }],
  ['cd /srv/sites && zip -r /backup/a.zip {{x}}', { x: '../../etc' }],
  ['date > {{x}}', { x: '/etc/passwd' }],
  ['date >> {{x}}.log', { x: '../a' }],
  ['date | sudo tee {{x}}', { x: '/etc/passwd' }],
])('refuses %s with %j', (command, args) => {
  const specs = { x: {}, y: {}, n: { type: 'integer', required: false }, list: { type: 'array' } };
  expect(() => compile(command, specs).render(args)).toThrow(REFUSAL);
});

it.each([
  ['cat /var/log/app{{x}}.log', ''],
  ['rm -rf {{#if x}}/srv/{{x}}{{/if}}', ''],
  ['v={{x}}; ls "/srv/${v:-main}"', ''],
  ['cp a "/srv/$(basename -- {{x}})"', '../b/'],
  ['cat -- {{x}}', '../a'],
  ['du -sh -- {{x}}/*', '..'],
  ['curl "http://localhost/search?path=/{{x}}"', '..'],
  ['echo "see /srv/{{x}}"', ''],
  ['rm "/srv/{{x}}"', 'two words *'],
  ['date > {{x}}', 'out/today.txt'],
  ['tar -czf /backup/a.tgz -C /srv/sites {{x}}', '.'],
  ['tar -czf /backup/a.tgz -C / {{x}}', '/etc'],
  ['tar -C /srv/sites -czf {{x}} .', '/backup/a.tgz'],
  ['cd /srv/sites && tar cfz {{x}} .', '/backup/a.tgz'],
  ['cd /srv/sites && zip -r -b /tmp {{x}} .', '/backup/a.zip'],
  ['cd /srv/sites && zip -r /backup/a.zip {{x}}', '.'],
  ['zip -r /backup/a.zip {{x}}', '/srv/sites'],
])('takes %s with %j', (command, x) => {
  expect(() => compile(command).render({ x })).not.toThrow();
});

it.each(['rm -rf {{x}}/*', 'cd {{x}} && rm -rf ./*', 'chmod -R a+r {{x}}', 'rsync -a --delete {{x}} /srv/site'])(
  'keeps %j away from the folder where commands start',
  (command) => {
    const { render } = compile(command);
    for (const x of ['.', './', '..', './../a']) expect(() => render({ x }), x).toThrow(/own folder/);
    for (const x of ['/srv/a', './a', '..a']) expect(() => render({ x }), x).not.toThrow();
  },
);

it('lets rsync mirror the working folder only where the config chose it', () => {
  expect(() => compile('rsync -a --delete {{x}} /srv/site').render({ x: '' })).toThrow(REFUSAL);
  expect(() => compile('cd /srv/build; rsync -a --delete {{x}}/ /srv/site').render({ x: '.' })).not.toThrow();
});

it('writes anywhere that a path names, but to no connection', () => {
  const { render } = compile('date > {{x}}', { x: { type: 'path' } });
  expect(() => render({ x: '/srv/a' })).not.toThrow();
  expect(() => render({ x: '/dev/tcp/localhost/1' })).toThrow(/connection/);
});

it('gives a readOnly tool the folder itself, and nothing above it', async () => {
  const top = tempFolder({ 'sites/a': '' });
  const parameters = [{ name: 'name', required: false }];
  const call = await toolWith({ command: `ls ${top}/sites/{{name}}`, parameters, readOnly: true });
  expect((await call({})).text).toBe('a');
  expect((await call({ name: '..' })).text).toMatch(REFUSAL);
});

it('does not start a command in the fixed part of its workingDir', async () => {
  const top = tempFolder({ 'a/index': 'a', index: 'top' });
  const call = await toolWith({ command: 'rm index', workingDir: `${top}/{{name}}`, parameters: ['name'] });
  for (const name of ['', '.', './']) expect((await call({ name })).text, name).toContain('must be below');
  await call({ name: 'a' });
  expect([readFileSync(join(top, 'index'), 'utf8'), readdirSync(join(top, 'a'))]).toEqual(['top', []]);
});
