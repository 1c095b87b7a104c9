import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';

const shipped = (path) => join(projectRoot, path);
const textOf = (path) => readFileSync(shipped(path), 'utf8');
const succeeding = (text) => ({ isError: false, text: expect.stringMatching(text) });
const yamlIn = (folder) =>
  readdirSync(shipped(folder))
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => `${folder}/${name}`);

test.each([...yamlIn('config'), ...yamlIn('examples')])('%s loads with nothing to report', (path) => {
  expect(loadConfig({ config: shipped(path) }, {}).diagnostics).toEqual([]);
});

test("each of the README's configs can be served as it stands", () => {
  const configs = [...textOf('README.md').matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(configs).toHaveLength(2);
  for (const text of configs) {
    const path = configFile(text.replace('/etc/nginx', tempFolder()));
    expect(execFileSync(process.execPath, [inject('program'), 'check', path], { encoding: 'utf8' })).toContain(
      'is valid',
    );
  }
});

describe('the packaged config', () => {
  const open = () => openGateway(shipped('config/default.yaml'));

  test('marks every tool read-only', () => {
    const { tools } = loadConfig({ config: shipped('config/default.yaml') }, {}).config;
    expect(new Set(tools.map(({ readOnly }) => readOnly))).toEqual(new Set([true]));
  });

  test('describes this machine with basic programs alone', async () => {
    const { call, read } = await open();
    const ownName = readFileSync('/proc/self/comm', 'utf8').trim();
    expect((await call('SystemInfo')).text).toContain(release());
    expect(await call('DiskUsage')).toMatchObject(succeeding(/% \/$/m));
    expect(await call('MemoryUsage')).toMatchObject(succeeding(/^MemTotal: [1-9]\d* MiB/));
    expect(await call('NetworkInterfaces')).toMatchObject(succeeding(/^lo: state \w+, received \d+ KiB/m));
    expect((await call('FindProcess', { name: ownName })).text.split('\n')).toContain(`${process.pid} ${ownName}`);
    expect(await call('FindProcess', { name: 'no such name' })).toMatchObject(succeeding(/^No such process.$/));
    expect(JSON.stringify(await read('sysgate://system/os-release'))).toContain('NAME=');
    expect(JSON.stringify(await read('sysgate://system/load'))).toMatch(/\d\.\d\d \d+\.\d\d/);
  });

  const programs = Object.fromEntries(['lsblk', 'ps', 'ip', 'ss'].map((name) => [name, hasProgram(name)]));
  describeNeeding('with util-linux, procps and iproute2', programs, () => {
    test('lists disks, processes, addresses and ports', async () => {
      const { call } = await open();
      expect(await call('ListDisks')).toMatchObject(succeeding(/^NAME|^$/));
      expect(await call('TopProcesses', { by: 'mem', count: 2 })).toMatchObject(succeeding(/^ *PID.*\n.+\n.+$/));
      expect(await call('NetworkAddresses')).toMatchObject(succeeding(/127\.0\.0\.1/));
      expect(await call('ListeningPorts')).toMatchObject(succeeding(/Local Address/));
    });
  });
});

test('the starter searches logs, and only logs', async () => {
  const logs = tempFolder({ 'a.log': 'fine\nERROR -x\n' });
  const path = configFile(textOf('config/starter.yaml').replaceAll('/var/log', logs));
  const { call } = await openGateway(path);
  expect(await call('DiskUsage')).toMatchObject(succeeding(/% \/$/));
  expect(await call('SearchLog', { text: 'error -x', file: join(logs, 'a.log'), ignoreCase: true })).toMatchObject(
    succeeding(/^2:ERROR -x$/),
  );
  expect(await call('SearchLog', { text: 'spec', file: path })).toMatchObject({ isError: true });
});

describeNeeding('the git example', { git: hasProgram('git') }, () => {
  test('reads the repository that it is copied to', async () => {
    const path = configFile(textOf('examples/git.yaml'), { 'a b.txt': 'Needle\n' });
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const git = (...args) =>
      execFileSync('git', [...identity, ...args], { cwd: dirname(path), env: { PATH: process.env.PATH } });
    git('init', '-q', '-b', 'main');
    git('add', 'a b.txt');
    git('commit', '-qm', 'First');
    git('commit', '-qm', 'Second', '--allow-empty');
    const { call } = await openGateway(path);
    expect(await call('GitStatus')).toMatchObject(succeeding(/^## main\n\?\? sysgate.yaml$/));
    expect(await call('GitLog')).toMatchObject(succeeding(/^\w+ Second\n\w+ First$/));
    expect(await call('GitLog', { paths: ['a b.txt'] })).toMatchObject(succeeding(/^\w+ First$/));
    expect(await call('GitShow', { ref: 'HEAD~1' })).toMatchObject(succeeding(/\+Needle/));
    expect(await call('GitGrep', { text: 'needle', ignoreCase: true })).toMatchObject(succeeding(/^a b.txt:1:Needle$/));
    expect(await call('GitLog', { ref: '--output=x' })).toMatchObject({ isError: true });
  });
});

// A test must not reach the machine's own daemon, so a stand-in prints the arguments that docker would get.
test('the containers example passes its format strings through', async () => {
  const standIn = join(tempFolder({ echo: `#!/bin/bash\nIFS='|'; printf '{"argv":"%s"}' "$*"\n` }), 'echo');
  const text = textOf('examples/containers.yaml')
    .replace('requires: [docker]', '')
    .replace(/(?<= )docker(?= )/g, standIn);
  const { call } = await openGateway(configFile(text));
  const argv = async (name, args) => JSON.parse((await call(name, args)).text).argv;
  expect(await argv('ListContainers', { all: true })).toBe('ps|--all|--format|{{.Names}} {{.Image}} {{.Status}}');
  expect(await argv('ContainerLogs', { container: 'web' })).toBe('logs|--tail|100|web');
  expect(await argv('ContainerState', { container: 'web' })).toBe('container|inspect|--format|{{json .State}}|web');
});

test('the script example runs the file beside it', async () => {
  const folder = tempFolder({ small: 'a', 'sub/big one': 'abc', middle: 'ab' });
  const { call } = await openGateway(shipped('examples/script.yaml'));
  expect(await call('LargestFiles', { folder, count: 2 })).toMatchObject({
    isError: false,
    text: '3 sub/big one\n2 middle',
  });
});

test('the images example returns a file as an image', async () => {
  const bytes = Buffer.from('89504e470d0a1a0a00ff0a', 'hex');
  const path = configFile(textOf('examples/images.yaml'), { 'a.png': bytes });
  const { call } = await openGateway(path);
  expect((await call('ShowPicture', { file: join(dirname(path), 'a.png') })).content).toEqual([
    { type: 'image', mimeType: 'image/png', data: bytes.toString('base64') },
  ]);
});

describeNeeding('the QR code example', { qrencode: hasProgram('qrencode') }, () => {
  test('returns what qrencode draws', async () => {
    const { call } = await openGateway(shipped('examples/images.yaml'));
    const data = execFileSync('qrencode', ['-o', '-'], { input: 'a b' }).toString('base64');
    expect((await call('QrCode', { text: 'a b' })).content).toEqual([{ type: 'image', mimeType: 'image/png', data }]);
  });
});
