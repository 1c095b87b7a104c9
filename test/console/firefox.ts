// The system's Firefox, over WebDriver BiDi. Playwright drives only a Firefox of its own making.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { WebSocket } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { tempFolder } from '../helpers/files.ts';

export const KEYS = { tab: '\uE004', enter: '\uE007' };

/** All but loopback goes to a proxy that is not there. */
const PREFERENCES = {
  'network.proxy.type': 1,
  'network.proxy.socks': '127.0.0.1',
  'network.proxy.socks_port': 1,
  'network.proxy.socks5_remote_dns': true,
  'network.proxy.failover_direct': false,
};

async function launch() {
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  const profile = tempFolder({ 'user.js': lines.join('\n') });
  const command = ['firefox-esr', '--headless', '--no-remote', '--profile', profile, '--remote-debugging-port', '0'];
  const firefox = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], {
    env: { PATH: process.env.PATH, HOME: profile },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(firefox, 'exit');
  onTestFinished(async () => void (firefox.kill() && (await exited)));
  for await (const line of createInterface({ input: firefox.stderr })) {
    const address = /listening on (ws:\S+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error('Firefox did not start.');
}

/** One tab, with real keys and a real pointer. Elements are named by CSS selectors. */
export async function openFirefox() {
  const socket = new WebSocket(`${await launch()}/session`);
  await once(socket, 'open');
  const answers = new Map();
  socket.addEventListener('message', ({ data }) => answers.get(JSON.parse(data).id)?.(JSON.parse(data)));
  async function send(method, params) {
    const id = answers.size + 1;
    socket.send(JSON.stringify({ id, method, params }));
    const { result, message } = await new Promise((resolve) => answers.set(id, resolve));
    if (!result) throw new Error(`${method}: ${message}`);
    return result;
  }

  await send('session.new', { capabilities: {} });
  const { context } = await send('browsingContext.create', { type: 'tab' });
  const perform = (type, actions) => send('input.performActions', { context, actions: [{ type, id: type, actions }] });

  /** What `work` gives for an element. Nothing while that is not there. */
  async function on(selector, work) {
    const expression = `JSON.stringify((${work})(document.querySelector(${JSON.stringify(selector)})))`;
    const answer = await send('script.evaluate', { expression, target: { context }, awaitPromise: false }).catch(
      () => ({}),
    );
    return answer.result?.value && JSON.parse(answer.result.value);
  }

  return {
    on,
    goTo: (url) => send('browsingContext.navigate', { context, url, wait: 'complete' }),
    textOf: (selector) => expect.poll(() => on(selector, (element) => element.textContent)),
    type: (text) =>
      perform(
        'key',
        [...text].flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value }))),
      ),
    async pointAt(selector) {
      await on(selector, (element) => element.scrollIntoView({ block: 'nearest' }));
      const { x, y } = await on(selector, (element) => element.getBoundingClientRect());
      await perform('pointer', [{ type: 'pointerMove', x: Math.round(x) + 10, y: Math.round(y) + 10 }]);
    },
    click: () =>
      perform(
        'pointer',
        ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 })),
      ),
  };
}
