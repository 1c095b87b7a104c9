// A signal that arrives just as a file has been written. A wrapper holds the real program at that moment.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { LocalRunner } from '../../src/process/local-runner.ts';
import { tempFolder } from '../helpers/files.ts';
import { gatewayWith } from './rig.ts';

const { run } = LocalRunner.prototype;

/** The program's next run is followed by `then`. */
function wrap(program, then) {
  const folder = tempFolder({ [program]: `#!/bin/sh\nrm "$0"; ${program} "$@"; ${then}\n` });
  vi.spyOn(LocalRunner.prototype, 'run').mockImplementation(function (command, options) {
    return run.call(this, { ...command, env: { ...command.env, PATH: `${folder}:${command.env.PATH}` } }, options);
  });
  return join(folder, program);
}

async function cancelledAfter(program, start) {
  const wrapper = wrap(program, 'touch "$0.ran"; exec sleep 60');
  const cancelling = new AbortController();
  const result = start({ signal: cancelling.signal });
  await expect.poll(() => existsSync(`${wrapper}.ran`)).toBe(true);
  cancelling.abort();
  return (await result).text;
}

const gateway = () => gatewayWith({ f: 'one\n' }, (root) => ({ builtins: { files: { roots: [root] } } }));

test('a replaced file is put back', async () => {
  const { replace, read } = await gateway();
  const text = await cancelledAfter('mv', (context) => replace('one', 'two', context));
  expect([read('f'), text]).toEqual(['one\n', expect.stringContaining('put back')]);
});

test('appended text is taken off', async () => {
  const { call, read } = await gateway();
  const append = { file_path: 'f', operation: 'append', content: 'two\n' };
  const text = await cancelledAfter('base64', (context) => call('file_edit', append, context));
  expect([read('f'), text]).toEqual(['one\n', expect.stringContaining('put back')]);
});

test('an undo is put back, and can be made again', async () => {
  const { replace, undo, read } = await gateway();
  const edit = await replace('one', 'two');
  const text = await cancelledAfter('mv', (context) => undo(edit, context));
  expect([read('f'), text]).toEqual(['two\n', expect.stringContaining('put back')]);
  await undo(edit);
  expect(read('f')).toBe('one\n');
});

test('an edit whose mv alone is killed after the rename is made, and can be undone', async () => {
  const { replace, undo, read } = await gateway();
  wrap('mv', 'kill $$');
  const edit = await replace('one', 'two');
  expect([read('f'), edit.text]).toEqual(['two\n', expect.stringContaining('Edited')]);
  await undo(edit);
  expect(read('f')).toBe('one\n');
});
