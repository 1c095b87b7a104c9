// A server in the test's own process, for a quick run. It is made of the steps of src/app/serve.ts.
import { dirname, join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { inject, vi } from 'vitest';
import { BorrowedLaunchers } from './launchers.ts';
import { cleanUpAfterTest, connect, logReader, privateHome } from './server.ts';

/** `start(parts, log)` gives the service. This process has the variables of `env` until the test ends. */
async function open(flags, env, start) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { createLogger } = await import('../../src/app/logger.ts');
  const { followConfig, stopServing } = await import('../../src/app/serve.ts');
  const { openGateway } = await import('../../src/app/wiring.ts');
  const { logs, stderr, take } = logReader();
  const write = (chunk, _, done) => done(void take(String(chunk)));
  const log = await createLogger({ stream: new Writable({ write }) });
  const { home, removeHome } = privateHome();
  let parts, service, stopped;

  async function close() {
    if (parts) await stopServing(parts, service);
    await parts?.close();
    removeHome();
  }
  function stop(signal) {
    if (typeof signal === 'string') throw new Error(`To send ${signal}, start the server with "needsProcess".`);
    stopped ??= close();
    return stopped;
  }
  cleanUpAfterTest(stop);

  parts = await openGateway(flags, log, {
    keeper: join(dirname(inject('program')), 'keeper.js'),
    launchers: new BorrowedLaunchers(),
    env: { HOME: home, XDG_STATE_HOME: join(home, 'state'), ...env },
  });
  followConfig(parts, log);
  service = await start(parts, log);
  return { url: service.url, logs, stderr, stop };
}

export async function serveHere(config, { listen = '127.0.0.1:0', transport, env = {} }) {
  const { startHttp } = await import('../../src/app/serve.ts');
  return open({ config, listenAddr: listen, transport }, env, startHttp);
}

export async function connectHere(kind, config, { env = {}, ...options }) {
  const { startStdio } = await import('../../src/app/serve.ts');
  // It reads and writes lines of JSON on any two streams, so it serves a client too.
  const { StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  const [input, output] = [new PassThrough(), new PassThrough()];
  const { stop } = await open({ config, transport: 'stdio' }, env, (parts, log) =>
    startStdio(parts, log, { input, output }),
  );
  const transport = new StdioServerTransport(output, input);
  const client = await connect(kind, config, { ...options, transport });
  const close = client.close.bind(client);
  client.close = () => close().finally(stop);
  return client;
}
