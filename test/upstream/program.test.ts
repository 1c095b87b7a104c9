import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test } from 'vitest';
import { Wire } from '../../src/hosts/profile/wire.ts';
import { runForGateway } from '../../src/upstream/program.ts';

test('a worker still takes input after its server has exited, so that the reason is not lost', async (context) => {
  const address = `\0sysgate-test-${randomUUID()}`;
  const listener = createServer().listen(address);
  context.onTestFinished(() => void listener.close());
  const gateway = new Wire(connect(address));
  const [socket] = await once(listener, 'connection');
  const worker = new Wire(socket);
  const entry = { command: ['no-such-program'], env: {}, workingDir: '/' };
  const served = runForGateway(entry, {}, {}, worker).then(() => worker.end());

  expect(await gateway.next()).toEqual({
    type: 'failed',
    message: expect.stringMatching(/no-such-program: not found/),
  });
  expect(await gateway.send({ type: 'input', text: '{}\n' })).toBe(true);
  gateway.end();
  await served;
});
