import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { connectAny, startAnyServer } from '../../helpers/quick.ts';
import { STDIO_KINDS } from '../../helpers/server.ts';

export const YES = { action: 'accept', content: { approve: true } };
export const textOf = (result) => result.content.map(({ text }) => text).join('\n');

const mark = { description: 'A test.', command: 'echo {{word}} >> runs', parameters: ['word'], workingDir: '.' };

/** Each run of Mark or MarkLater adds its word to `runs()`. */
export function guardedConfig(spec = {}) {
  const tools = [
    { ...mark, name: 'Mark', confirm: true },
    { ...mark, name: 'MarkLater', confirm: 'Writes {{word}}.', async: true },
  ];
  const config = configFile({ stateDir: 'state', tools, ...spec });
  const folder = dirname(config);
  const log = join(folder, 'runs');
  return {
    config,
    folder,
    runs: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    cli: (...args) => runCli([...args, '--config', config]),
  };
}

/** `answer` fills in the client's forms. Without it the client has tools only. */
export async function guarded(kind, { answer = undefined, needsProcess = false, ...spec } = {}) {
  const rig = guardedConfig(spec);
  const server = STDIO_KINDS.includes(kind) ? undefined : await startAnyServer(rig.config, { needsProcess });
  const client = await connectAny(kind, server ?? rig.config, answer && { capabilities: { elicitation: {} } });
  if (answer) {
    const old = kind.startsWith('old-') && (await import('@modelcontextprotocol/sdk/types.js')).ElicitRequestSchema;
    client.setRequestHandler(old || 'elicitation/create', ({ params }) => answer(params));
  }
  const call = async (name, args) => textOf(await client.callTool({ name, arguments: args }));
  return {
    ...rig,
    server,
    call,
    start: async (word, name = 'Mark') => /sysgate approve (\w+) --config/.exec(await call(name, { word }))[1],
    end: (taskID) => call('TaskStatus', { taskID, waitSeconds: 20 }),
  };
}
