import { expect, test } from 'vitest';
import { configFile } from '../helpers/files.ts';
import { connect } from '../helpers/server.ts';
import { taskIdIn, textCalls } from '../helpers/tasks.ts';

test('the built program finds its worker for the patterns of scratch files, file_edit and ReadOutput', async () => {
  const count = { description: 'Counts.', command: 'seq 100000' };
  const config = configFile({
    tmpDir: 'scratch',
    builtins: { files: { roots: ['scratch'] } },
    tools: [
      { name: 'Count', ...count },
      { name: 'CountLater', async: true, ...count },
    ],
  });
  const call = textCalls(await connect('old-stdio', config));

  await call('CreateFile', { path: 'a/f', content: 'one 1\ntwo 2\n' });
  await call('ReplaceInFile', { path: 'a/f', pattern: '(\\w+) (\\d)', replacement: '$2=$1', replaceAll: true });
  await call('file_edit', { file_path: 'a/f', operation: 'delete_pattern', pattern: '^1=' });
  expect(await call('ReadFile', { path: 'a/f' })).toBe('2=two\n');

  const [, cut] = /ReadOutput with id "(\w+)"/.exec(await call('Count', {}));
  const taskID = taskIdIn(await call('CountLater', {}));
  expect(await call('TaskStatus', { taskID, waitSeconds: 30 })).toContain('Status: completed');
  for (const id of [cut, taskID]) {
    expect(await call('ReadOutput', { id, pattern: '^5{5}$' })).toMatch(
      /^322218\D+55555\n\[Searched bytes 0 to 588895 /,
    );
  }
  expect(await call('ReadOutput', { id: cut, pattern: '(' })).toContain('missing closing )');
});
