import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { connect, startServer } from '../helpers/server.ts';
import { callText, INITIALIZE, WAITING_TOOL } from './requests.ts';

test('10,000 sessions that nobody ends fit in a small heap, and a busy one is spared', async () => {
  const tool = { ...WAITING_TOOL, command: `touch {{flag}}.started; ${WAITING_TOOL.command}` };
  const config = configFile({ tools: [tool], promoteAfterSeconds: 0 });
  const { url } = await startServer(config, { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
  const flag = join(tempFolder(), 'release');
  const busy = callText(await connect('http-2025', url), 'get_release', { flag }, { timeout: 180_000 });
  await expect.poll(() => existsSync(`${flag}.started`)).toBe(true);

  async function abandonSessions(count) {
    for (let made = 0; made < count; made++) {
      const { statusCode, body } = await request(url, { method: 'POST', ...INITIALIZE });
      await body.dump();
      expect(statusCode).toBe(200);
    }
  }
  await Promise.all(Array.from({ length: 10 }, () => abandonSessions(1000)));

  writeFileSync(flag, '');
  expect(await busy).toBe('released');
}, 180_000);
