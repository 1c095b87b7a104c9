import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { SET_LIMITS } from '../../app/limits/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { IS_QUICK, samples } from '../../helpers/quick.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { callText, INITIALIZE, WAITING_TOOL } from './requests.ts';

const HEAP_REPORTER = `process.on('SIGUSR2', () => {
  gc();
  console.error('heap', process.memoryUsage().heapUsed);
});`;

async function heapMiB({ child, logs }) {
  const reports = () => logs.filter(({ msg }) => msg.startsWith('heap '));
  const earlier = reports().length;
  child.kill('SIGUSR2');
  await expect.poll(() => reports().length).toBe(earlier + 1);
  return Number(reports().at(-1).msg.split(' ')[1]) / 2 ** 20;
}

test(`${samples(9000)} more sessions that nobody ends add no memory to ${samples(1000)}, and a busy one is spared`, async () => {
  const tool = { ...WAITING_TOOL, command: `touch {{flag}}.started; ${WAITING_TOOL.command}` };
  const config = configFile({ tools: [tool], promoteAfterSeconds: 0, limits: SET_LIMITS });
  const folder = tempFolder({ 'heap.cjs': HEAP_REPORTER });
  const server = await startServer(config, { env: { NODE_OPTIONS: `--expose-gc --require ${folder}/heap.cjs` } });
  const { url } = server;
  const flag = join(folder, 'release');
  const busy = callText(await connect('http-2025', url), 'get_release', { flag }, { timeout: 180_000 });
  await expect.poll(() => existsSync(`${flag}.started`)).toBe(true);

  async function abandonSessions(count) {
    for (let made = 0; made < count; made++) {
      const { statusCode, body } = await request(url, { method: 'POST', ...INITIALIZE });
      await body.dump();
      expect(statusCode).toBe(200);
    }
  }
  await Promise.all(Array.from({ length: 10 }, () => abandonSessions(samples(100))));
  const before = await heapMiB(server);
  await Promise.all(Array.from({ length: 10 }, () => abandonSessions(samples(900))));
  // Kept, a thousand sessions would take some 14 MiB. Compiled code alone can add one.
  expect((await heapMiB(server)) - before).toBeLessThan(IS_QUICK ? 5 : 10);

  writeFileSync(flag, '');
  expect(await busy).toBe('released');
}, 180_000);
