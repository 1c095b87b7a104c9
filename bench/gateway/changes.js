// What a change costs beyond its own commands: the lock, the copy, the journal, the guard and the report.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { interleaved, timed } from './measure.js';
import { printRow } from './report.js';
import { folder, sysgate, writeConfig } from './servers.js';

const ROUNDS = 101;
/** The guard tidies up after the answer, which is no part of the next call's time. */
const PAUSE_MS = 30;
const TEXT = 'listen 80;\n'.repeat(400);

export async function changes() {
  const root = join(folder, 'changed');
  const file = join(root, 'site.conf');
  mkdirSync(root);
  writeFileSync(file, TEXT);
  const command = ['sed', '-i', '1s/.*/# {{mark}}/', file];
  const tool = { description: 'Work.', parameters: [{ name: 'mark', type: 'integer' }], command };
  const spec = {
    stateDir: 'changes-state',
    builtins: { files: { roots: [root] } },
    tools: [
      { ...tool, name: 'Plain' },
      { ...tool, name: 'Verify', command: ['test', '-s', file] },
      { ...tool, name: 'Change', saves: [file], verify: ['test', '-s', file] },
    ],
  };
  const client = await sysgate.stdio(writeConfig('changes.yaml', JSON.stringify({ spec })));
  let mark = 0;
  async function call(name, args = { mark: ++mark }) {
    const { content, isError } = await client.ask('tools/call', { name, arguments: args });
    if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
  }
  const edit = (dry_run) =>
    call('file_edit', { file_path: file, operation: 'prepend', content: `# ${++mark}`, dry_run });
  const compare = (works) =>
    interleaved(works, ROUNDS, (work) => sleep(PAUSE_MS).then(async () => (await timed(work)).ms));

  const declared = await compare({
    sysgate: () => call('Change'),
    'its two commands as plain calls': () => call('Plain').then(() => call('Verify')),
  });
  const edits = await compare({ sysgate: () => edit(false), 'its dry run': () => edit(true) });
  for (const [measure, times] of Object.entries({ 'a tool with `saves` and `verify`': declared, 'an edit': edits })) {
    const [whole, bare] = Object.values(times);
    printRow(`a change: ${measure}, 4 KiB`, 'ms', times, [whole - bare, ' ms more']);
  }
  await client.close();
}
