import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Message, sessionBus, Variant } from '@jellybrick/dbus-next';
import { expect, onTestFinished, test } from 'vitest';
import { openAccessibility } from '../../../src/desktop/atspi/index.ts';
import { createView } from '../../../src/desktop/view/index.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { flatten, LIMITS, signal } from './helpers.ts';

const ROOT = '/org/a11y/atspi/accessible/root';
const REGISTRY = 'org.a11y.atspi.Registry';
const [SHOWN, PANEL, PASSWORD, TEXT] = [(1 << 24) | (1 << 25), 39, 40, 61];

function socketPath() {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-bus-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, 'bus');
}

function open(address) {
  const atspi = openAccessibility({ AT_SPI_BUS_ADDRESS: address });
  onTestFinished(() => atspi.close());
  return atspi;
}

async function startBus(address = `unix:path=${socketPath()}`) {
  const argv = ['dbus-daemon', '--session', '--nofork', '--print-address', `--address=${address}`];
  const daemon = spawn('setpriv', ['--pdeathsig', 'KILL', ...argv], { stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(daemon, 'exit');
  const stop = async () => {
    daemon.kill();
    await ended;
  };
  onTestFinished(stop);
  await once(daemon.stdout, 'data');
  return { address, stop };
}

/** Stands in for the registry and for an application, with trees that no toolkit makes on demand. */
async function fakeApp(address, nodes) {
  const bus = sessionBus({ busAddress: address }).on('error', () => {});
  await bus.requestName(REGISTRY, 0);
  const calls = [];
  bus.addMethodHandler((call) => {
    calls.push(call);
    const { role = PANEL, children = [], parent = ROOT, isSilent } = nodes[call.path] ?? {};
    const reply = {
      GetRole: ['u', role],
      GetState: ['au', [SHOWN, 0]],
      GetInterfaces: ['as', ['org.a11y.atspi.Text']],
      GetChildren: ['a(so)', children.map((path) => [bus.name, path])],
      GetText: ['s', 'words'],
      Name: ['v', new Variant('s', call.path)],
      Parent: ['v', new Variant('(so)', [bus.name, parent])],
      ChildCount: ['v', new Variant('i', children.length)],
      CharacterCount: ['v', new Variant('i', 5)],
    }[call.member === 'Get' ? call.body[1] : call.member];
    if (reply && !isSilent) bus.send(Message.newMethodReturn(call, reply[0], [reply[1]]));
    return Boolean(reply);
  });
  return {
    calls,
    at: (path) => ({ bus: bus.name, path }),
    emit: () => bus.send(Message.newSignal(ROOT, 'org.a11y.atspi.Event.Object', 'StateChanged')),
    async clients() {
      const name = 'org.freedesktop.DBus';
      const list = new Message({ destination: name, path: '/', interface: name, member: 'ListNames' });
      return (await bus.call(list)).body[0].filter((client) => client.startsWith(':') && client !== bus.name);
    },
  };
}

describeNeeding('the accessibility bus', { 'dbus-daemon': hasProgram('dbus-daemon') }, () => {
  test('a cycle ends', async () => {
    const { address } = await startBus();
    const app = await fakeApp(address, {
      '/a': { children: ['/b'], parent: '/b' },
      '/b': { children: ['/a', '/b'], parent: '/a' },
    });
    const atspi = open(address);
    expect(flatten((await atspi.tree(app.at('/a'), LIMITS, signal)).root).map(({ name }) => name)).toEqual([
      '/a',
      '/b',
    ]);
    expect(await atspi.ancestors(app.at('/a'), signal)).toEqual([app.at('/b')]);
  });

  test('text inside a password field is never asked for', async () => {
    const { address } = await startBus();
    const app = await fakeApp(address, {
      [ROOT]: { children: ['/field', '/plain'] },
      '/field': { role: PASSWORD, children: ['/inner'] },
      '/inner': { role: TEXT, parent: '/field' },
    });
    const atspi = open(address);
    await atspi.tree(app.at(ROOT), LIMITS, signal);
    await atspi.read(app.at('/inner'), signal);
    await atspi.readText(app.at('/inner'), signal);
    expect(app.calls.filter(({ member }) => member === 'GetText').map(({ path }) => path)).toEqual([ROOT, '/plain']);
  });

  test('an application that stops halfway gives what was read', async () => {
    const { address } = await startBus();
    const app = await fakeApp(address, { '/a': { children: ['/b'] }, '/b': { isSilent: true } });
    const tree = await open(address).tree(app.at('/a'), { ...LIMITS, deadlineMs: 1500 }, signal);
    expect(tree).toMatchObject({ cut: 'time', root: { name: '/a', children: [] } });
  });

  test('calls and events resume after a restart', async () => {
    const { address, stop } = await startBus();
    await fakeApp(address, {});
    const atspi = open(address);
    let events = 0;
    await atspi.onEvent(() => events++, signal);
    expect(await atspi.applications(signal)).toEqual([]);
    await stop();
    await expect(atspi.applications(signal)).rejects.toThrow(/bus closed|Cannot reach/);
    await startBus(address);
    const app = await fakeApp(address, { [ROOT]: { children: [ROOT] } });
    expect(await atspi.applications(signal)).toMatchObject([{ pid: process.pid, responsive: true }]);
    await expect.poll(() => app.emit() ?? events).toBeGreaterThan(0);
  });

  test('a ref from before a restart is stale, though another widget has its address', async () => {
    const { address, stop } = await startBus();
    const nodes = { [ROOT]: { children: [ROOT, '/a'] } };
    const before = await fakeApp(address, nodes);
    const accessibility = open(address);
    const view = createView(async () => ({ accessibility, screen: { kind: 'x11', windows: async () => [] } }));
    const observe = async () => (await view.observe({}, { diff: true, maxElements: 10 }, signal)).text;
    expect(await observe()).toMatch(/ref_2: .*"\/a"/);
    expect((await view.resolve('ref_2', signal)).widget.address).toEqual(before.at('/a'));

    await stop();
    await startBus(address);
    const after = await fakeApp(address, nodes);
    expect(after.at('/a')).toEqual(before.at('/a'));
    for (const ref of ['ref_1', 'ref_2']) {
      await expect(view.resolve(ref, signal)).rejects.toThrow(`${ref} is stale: the accessibility bus has restarted`);
    }
    expect(await observe()).toMatch(/\+ ref_4: .*"\/a"[\s\S]*- ref_2: /);
    expect((await view.resolve('ref_4', signal)).widget.name).toBe('/a');
    await expect(view.resolve('ref_2', signal)).rejects.toThrow('ref_2 is stale');
  });

  test('events are registered only while someone listens, and close leaves no connection', async () => {
    const { address } = await startBus();
    const app = await fakeApp(address, {});
    const atspi = open(address);
    const registered = () => app.calls.filter(({ member }) => member === 'RegisterEvent');
    await atspi.applications(signal);
    expect(registered()).toEqual([]);
    const [first, second] = await Promise.all([1, 2].map(() => atspi.onEvent(() => {}, signal)));
    first();
    expect(await app.clients()).toContain(registered()[0].sender);
    second();
    await expect.poll(app.clients).not.toContain(registered()[0].sender);
    await atspi.onEvent(() => {}, signal);
    await atspi.close();
    await expect.poll(app.clients).toEqual([]);
  });

  test('an abstract socket works, or the error names the Node version', async () => {
    const { address } = await startBus(`unix:abstract=${socketPath()}`);
    const reading = open(address).read({ bus: ':9.9', path: ROOT }, signal);
    if (process.versions.node.startsWith('20.')) await expect(reading).rejects.toThrow('Node 22 or later');
    else expect(await reading).toBeUndefined();
  });
});

test('a malformed message closes the connection, not the process', async () => {
  const path = socketPath();
  const malformed = Buffer.from('6c02000100000000010000000800000005017a0000000000', 'hex');
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', (data) => {
      if (data.includes('AUTH')) socket.write('OK 0\r\n');
      if (data.includes('GetChildren')) socket.write(malformed);
    });
  }).listen(path);
  onTestFinished(() => void server.close());
  await expect(open(`unix:path=${path}`).applications(signal)).rejects.toThrow('bus closed');
});

test('a missing bus, and an address that is no socket, are explained', async () => {
  await expect(openAccessibility({}).applications(signal)).rejects.toThrow('DBUS_SESSION_BUS_ADDRESS');
  await expect(open(`unix:path=${socketPath()}`).applications(signal)).rejects.toThrow('ENOENT');
  await expect(open('unixexec:path=/bin/true').applications(signal)).rejects.toThrow('not a plain Unix socket');
});
