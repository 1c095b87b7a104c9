import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { openGateway as open } from '../../src/app/wiring.ts';
import { configFile, tempFolder } from './files.ts';
import { BorrowedLaunchers } from './launchers.ts';
import { IS_QUICK } from './quick.ts';

export const caller = { name: 'tester', roles: [] };

export const callContext = (overrides = {}) => ({ caller, signal: new AbortController().signal, ...overrides });

/** A gateway in this process, closed when the test ends. Its state folder is private unless the config names one. */
export async function openGateway(configPath, flags = {}) {
  const logs = [];
  const record = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const log = { debug: record('debug'), info: record('info'), warn: record('warn'), error: record('error') };
  const opened = await open({ config: configPath, ...flags }, log, {
    keeper: join(dirname(inject('program')), 'keeper.js'),
    launchers: IS_QUICK ? new BorrowedLaunchers() : undefined,
    env: { STATE_DIRECTORY: join(tempFolder(), 'state') },
  });
  onTestFinished(opened.close);
  return {
    ...opened,
    logs,
    async call(name, args, context) {
      const result = await opened.gateway.callTool(name, args, callContext(context));
      return { ...result, isError: result.isError ?? false, text: result.content.map((item) => item.text).join('\n') };
    },
    read: async (uri) => (await opened.gateway.readResource(uri, callContext())).contents[0],
  };
}

/** A gateway with the one tool "T", and a function that calls it. */
export async function toolWith(tool, spec = {}, files = {}) {
  const { call } = await openGateway(
    configFile({ tools: [{ name: 'T', description: 'A test.', ...tool }], ...spec }, files),
  );
  return (args, context) => call('T', args, context);
}
