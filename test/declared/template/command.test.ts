import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { compile, run, start } from './rig.ts';

describe('a simple command', () => {
  it('needs no shell', () => {
    const { render } = compile('ls -l "a b" {{opt}} -- {{x}}\n', { x: {}, opt: { required: false } });
    expect(render({ x: '$y' })).toEqual({ argv: ['ls', '-l', 'a b', '--', '$y'], env: { _MCP_VAR_x: '$y' } });
  });

  it.each(['echo a', 'ls *', 'ls ~', 'ls {a,b}', 'ls $HOME', 'A=1 ls', 'ls > a', 'ls &', 'time ls', 'ls $_MCP_VAR_x'])(
    'keeps the shell for %s',
    (command) => expect(compile(command).render({ x: 'a' }).argv[0]).toBe('bash'),
  );

  it.each(['a\\ b "c\\d\\"" \'\' \\\n e#f # g', '{} a=b [ ] ! "~" {{x}}"" "\\\n"', '\\~ a\\', '"$_MCP_VAR_x" $ "$"'])(
    'gives the arguments that bash gives for %j',
    async (words) => {
      const output = async (prefix) =>
        (await run(`${prefix}/usr/bin/printf '<%s>' ${words}`, { x: {} }, { x: 'v w' })).stdout;
      expect(await output('')).toBe(await output(':; '));
    },
  );
});

it('takes a list as an argv', () => {
  const specs = { list: { type: 'array' }, opt: { required: false }, all: { type: 'boolean' } };
  const { render } = compile(['echo', '', '$a *', '{{#if all}}-a{{/if}}', '{{opt}}', 'k={{opt}}', '{{list}}'], specs);
  expect(render({ all: false, list: ['a b', 'c'] }).argv).toEqual(['echo', '', '$a *', 'k=', 'a b', 'c']);
  expect(render({ all: true, opt: 'o', list: [] }).argv).toEqual(['echo', '', '$a *', '-a', 'o', 'k=o']);
});

describe('a file', () => {
  it('runs directly, with secrets in its environment', async () => {
    const folder = tempFolder({ 'my tool': '#!/bin/sh\necho "$_MCP_VAR_x"\n', other: '#!/usr/bin/env -S printenv\n' });
    const { render } = compile('my tool', { x: { secret: true } }, folder);
    expect(render({ x: 'a' }).argv).toEqual([join(folder, 'my tool')]);
    expect((await start(render({ x: 'a' }))).stdout).toBe('a\n');
    expect(compile('./other', { x: { secret: true } }, folder).render({ x: 'a' }).env).toEqual({ _MCP_VAR_x: 'a' });
  });

  it.each(['/bin/sh -e', '/usr/bin/env bash'])('may hold placeholders under #!%s', async (shell) => {
    const folder = tempFolder({ tool: `#!${shell}\nprintf '<%s>' "\${0##*/}" '{{.x}}'\n` });
    expect((await run('./tool', { x: {} }, { x: "'$a" }, folder)).stdout).toBe("<tool><'$a>");
  });

  it('has its code checked', () => {
    const folder = tempFolder({ tool: '#!/bin/bash\neval "$_MCP_VAR_x"\n' });
    expect(compile('tool', { x: {} }, folder).problems[0].message).toContain(join(folder, 'tool'));
  });
});

describe('the environment', () => {
  const large = 'é'.repeat(100_000);

  it('leaves out large and secret values unless the command refers to them', () => {
    const specs = { x: {}, big: {}, key: { secret: true } };
    const args = { x: 1, big: large, key: 'k' };
    expect(compile('cat', specs).render(args).env).toEqual({ _MCP_VAR_x: '1' });
    const { env } = compile('echo {{big}} "$_MCP_VAR_key"', specs).render(args);
    expect(env).toEqual({ _MCP_VAR_x: '1', _MCP_VAR_big: large, _MCP_VAR_key: 'k' });
  });

  it('holds the largest value that the kernel takes, and no more', async () => {
    const largest = 'a'.repeat(128 * 1024 - '_MCP_VAR_x='.length - 1);
    const { render } = compile("sh -c 'env | wc -c'");
    expect(Number((await start(render({ x: largest }))).stdout)).toBeGreaterThan(largest.length);
    expect(render({ x: `${largest}a` }).env).toEqual({});
  });

  it.each([
    ['a\0', 'NUL'],
    ['\ud800', 'surrogate'],
  ])('refuses %j', (x, cause) => expect(() => compile('echo {{x}}').render({ x })).toThrow(cause));

  it('carries a parameter whose name is no shell name', async () => {
    expect((await run('echo {{a-b}}', { 'a-b': {} }, { 'a-b': 'v' })).stdout).toBe('v\n');
  });
});

it.each(['[ -n {{x}} ]', 'test -d {{x}}', '[ {{x}} = / ]'])(
  'gives %j an empty operand for an absent value',
  async (test) => {
    const command = `if ${test}; then echo yes; else echo no; fi`;
    const specs = { x: { required: false } };
    expect(await run(command, specs)).toMatchObject({ stdout: 'no\n', stderr: '' });
    expect((await run(command, specs, { x: '/' })).stdout).toBe('yes\n');
  },
);
