// Debian 12's portal is too old to remember consent for remote control. So here a stand-in, written from the portal's
// specification, plays a newer one on a real session bus.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Message, sessionBus, Variant } from '@jellybrick/dbus-next';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { kdeScreen } from '../../../src/desktop/kde/index.ts';
import { KeptBus } from '../../../src/desktop/portal/bus.ts';
import { PortalCamera } from '../../../src/desktop/portal/screenshot.ts';
import { isGuarded } from '../../../src/linux/dialogs/guard.ts';
import { LocalRunner } from '../../../src/process/local-runner.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';

const signal = new AbortController().signal;
const turn = { signal, check() {} };
const runner = new LocalRunner({ maxConcurrentCommands: 8, maxQueuedCommands: 100 });
afterAll(() => runner.close());

const SESSION = '/org/freedesktop/portal/desktop/session/1';

/** A bus that starts no services. */
async function startBus() {
  const folder = tempFolder();
  const address = `unix:path=${folder}/bus`;
  const policy = '<policy context="default"><allow own="*"/><allow send_type="*"/><allow receive_type="*"/></policy>';
  writeFileSync(join(folder, 'bus.conf'), `<busconfig><listen>${address}</listen>${policy}</busconfig>`);
  const daemon = spawn('dbus-daemon', [`--config-file=${folder}/bus.conf`, '--print-address']);
  onTestFinished(() => void daemon.kill());
  await once(daemon.stdout, 'data');
  return { HOME: folder, XDG_RUNTIME_DIR: folder, PATH: folder, DBUS_SESSION_BUS_ADDRESS: address };
}

async function startPortal() {
  const env = await startBus();
  const bus = sessionBus({ busAddress: env.DBUS_SESSION_BUS_ADDRESS });
  bus.on('error', () => {});
  const emit = (path, name, member, signature, body) =>
    bus.send(Message.newSignal(path, `org.freedesktop.portal.${name}`, member, signature, body));
  const portal = {
    env,
    dialogs: 0,
    keys: [],
    tokenFile: join(env.HOME, '.local/state/sysgate/portal-token'),
    stopSharing: () => emit(SESSION, 'Session', 'Closed', 'a{sv}', [{}]),
  };
  let valid;
  let asked;
  const results = {
    CreateSession: () => ({ session_handle: new Variant('s', SESSION) }),
    SelectDevices(options) {
      asked = options;
      return {};
    },
    SelectSources: () => ({}),
    Start() {
      if (!valid || asked.restore_token?.value !== valid) portal.dialogs++;
      valid = asked.persist_mode?.value === 2 ? randomUUID() : undefined;
      return { devices: new Variant('u', 3), ...(valid && { restore_token: new Variant('s', valid) }) };
    },
    Screenshot: () =>
      new Promise((resolve) => {
        portal.deliver = (file) => resolve({ uri: new Variant('s', pathToFileURL(file).href) });
      }),
  };
  bus.addMethodHandler((call) => {
    const { member, body, sender } = call;
    if (member === 'NotifyKeyboardKeysym') portal.keys.push(`${body[3] ? '+' : '-'}${body[2].toString(16)}`);
    bus.send(Message.newMethodReturn(call, ...(member === 'Get' ? ['v', [new Variant('u', 2)]] : [])));
    if (!results[member]) return true;
    const path = `${call.path}/request/${sender.slice(1).replace('.', '_')}/${body.at(-1).handle_token.value}`;
    const respond = (answer) => emit(path, 'Request', 'Response', 'ua{sv}', [0, answer]);
    void Promise.resolve(results[member](body.at(-1))).then(respond);
    return true;
  });
  await bus.requestName('org.freedesktop.portal.Desktop');
  return portal;
}

function screenOn(env) {
  const screen = kdeScreen({ env, runner });
  onTestFinished(() => screen.close());
  return screen;
}

describeNeeding('consent at a portal, played by a stand-in', { dbus: hasProgram('dbus-daemon') }, () => {
  test('is asked once over three gateways, and kept where only the user can read it', async () => {
    const portal = await startPortal();
    for (let gateway = 0; gateway < 3; gateway++) await screenOn(portal.env).pressKey('s', ['ctrl'], turn);
    expect(portal.dialogs).toBe(1);
    expect(portal.keys.slice(-4)).toEqual(['+ffe3', '+73', '-73', '-ffe3']);
    expect(statSync(portal.tokenFile).mode & 0o777).toBe(0o600);
  });

  test('is asked again after the user has stopped the sharing', async () => {
    const portal = await startPortal();
    const screen = screenOn(portal.env);
    await screen.pressKey('a', [], turn);
    portal.stopSharing();
    await expect.poll(() => existsSync(portal.tokenFile)).toBe(false);
    await screen.pressKey('a', [], turn);
    expect(portal.dialogs).toBe(2);
  });

  test('replaces a damaged token', async () => {
    const portal = await startPortal();
    mkdirSync(dirname(portal.tokenFile), { recursive: true });
    writeFileSync(portal.tokenFile, '\0\0damaged');
    await screenOn(portal.env).pressKey('a', [], turn);
    expect(readFileSync(portal.tokenFile, 'utf8')).toMatch(/^[\da-f-]{36}$/);
  });

  test('is not asked for keys that the ydotool of the user can send', async () => {
    const portal = await startPortal();
    const script = '#!/bin/bash\n[ "$1" = help ] && echo YDOTOOL_SOCKET || echo "$*" >"$PATH/sent"\n';
    writeFileSync(join(portal.env.PATH, 'ydotool'), script, { mode: 0o755 });
    await screenOn(portal.env).pressKey('Return', [], turn);
    expect(readFileSync(join(portal.env.PATH, 'sent'), 'utf8')).toBe('key 28:1 28:0\n');
    expect(portal.dialogs).toBe(0);
  });

  test('stops input while a first screenshot waits, and removes one that comes after its call was cancelled', async () => {
    const portal = await startPortal();
    const bus = new KeptBus(portal.env.DBUS_SESSION_BUS_ADDRESS);
    onTestFinished(() => bus.close());
    const call = new AbortController();
    const desktop = { x: 0, y: 0, width: 10, height: 10 };
    const taking = new PortalCamera(portal.env, bus, {}).capture(desktop, undefined, 10, call.signal);
    await expect.poll(() => portal.deliver).toBeDefined();
    expect(isGuarded(portal.env)).toBe(true);
    call.abort(new Error('cancelled'));
    await expect(taking).rejects.toThrow('cancelled');
    const file = join(portal.env.HOME, 'Screenshot 1.png');
    writeFileSync(file, '');
    portal.deliver(file);
    await expect.poll(() => existsSync(file)).toBe(false);
  });

  test('names the package where there is no portal', async () => {
    const findings = await screenOn(await startBus()).findings(signal);
    const fixes = findings.filter(({ message }) => /portal does not answer/.test(message)).map(({ fix }) => fix);
    expect(fixes).toEqual(Array(2).fill(expect.stringMatching(/ xdg-desktop-portal-kde$/)));
  });

  test('says so when the session bus is not there', async () => {
    const env = { HOME: tempFolder(), DBUS_SESSION_BUS_ADDRESS: `unix:path=${tempFolder()}/none` };
    await expect(screenOn(env).windows(signal)).rejects.toThrow('Cannot reach the session bus');
  });
});
