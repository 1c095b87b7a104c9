import { expect, test } from 'vitest';
import { checkArguments } from '../../src/catalog/arguments.ts';

const checkOne = async (parameter, value) => (await checkArguments('T', { a: parameter }, { a: value })).a;

test.each([
  [{ type: 'integer' }, '3', 3],
  [{ type: 'integer' }, ' -3.0 ', -3],
  [{ type: 'number' }, '1.50', 1.5],
  [{ type: 'boolean' }, 'false', false],
  [{ type: 'boolean' }, 'True', true],
  [{ type: 'string' }, 1, '1'],
  [{ type: 'array' }, '["x"]', ['x']],
  [{ type: 'array' }, 'x y', ['x y']],
  [{ type: 'array' }, ['[x], y'], ['[x], y']],
  [{ type: 'array' }, "['nginx', 'redis']", ['nginx', 'redis']],
  [{ type: 'array' }, ` [ "it's", 'a, b', '', ] `, ["it's", 'a, b', '']],
  [{ type: 'array' }, '[1.10, 2.0]', ['1.10', '2.0']],
  [{ type: 'number', keepsDigits: true, enum: [1.5] }, '1.50', 1.5],
  [{ type: 'array', items: 'integer' }, ['1', 2], [1, 2]],
  [{ type: 'object' }, '{"k":1}', { k: 1 }],
  [{ type: 'string', required: false }, null, undefined],
  [{ type: 'string', required: false }, '', ''],
  [{ type: 'number', required: false }, '', undefined],
  [{ type: 'integer', default: 5 }, null, 5],
  [{ type: 'string', maxLength: 2 }, '🙂🙂', '🙂🙂'],
])('%j takes %j as %j', async (parameter, sent, expected) => {
  expect(await checkOne(parameter, sent)).toEqual(expected);
});

test.each([
  [{ type: 'integer' }, '10abc', '"a" must be an integer, but got "10abc".'],
  [{ type: 'integer' }, 1.5, 'must be an integer'],
  [{ type: 'integer' }, '9007199254740993', 'must be an integer'],
  [{ type: 'integer' }, '0x10', 'must be an integer'],
  [{ type: 'integer' }, true, 'must be an integer'],
  [{ type: 'number' }, '0.12345678901234567891', 'must be a number'],
  [{ type: 'number' }, '1e-999', 'must be a number'],
  [{ type: 'number' }, '', 'must be a number'],
  [{ type: 'boolean' }, 'maybe', 'must be true or false'],
  [{ type: 'string' }, 2 ** 60, 'must be a string'],
  [{ type: 'string' }, { x: 1 }, 'must be a string'],
  [{ type: 'string' }, null, '"a" is required.'],
  [{ type: 'array', items: 'integer' }, ['x'], 'must be an array, each item an integer'],
  ...['[x]', '[a, b]', "['a', 'b'", "('a', 'b')", "['a\\n']", 'a, b', 'a\nb'].map((list) => [
    { type: 'array' },
    list,
    'must be a JSON array',
  ]),
  [{ type: 'array' }, Array(10_001).fill('x'), 'at most 10000 items'],
  [{ type: 'integer', min: 1 }, 0, 'must be at least 1'],
  [{ type: 'integer', max: 1 }, 2, 'must be at most 1'],
  [{ type: 'string', maxLength: 2 }, 'abc', 'at most 2 characters'],
  [{ type: 'array', enum: ['x', 'y'] }, ['x', 'z'], 'must be one of "x", "y"'],
])('%j refuses case %#', async (parameter, sent, message) => {
  await expect(checkOne(parameter, sent)).rejects.toThrow(message);
});

test('every problem is named at once, with the nearest name and what is expected', async () => {
  const parameters = { unit: { type: 'string' }, lines: { type: 'integer', default: 5 } };
  await expect(checkArguments('Logs', parameters, { units: 'x', lines: 'many' })).rejects.toThrow(
    [
      'Invalid arguments for Logs:',
      '- There is no argument "units". Did you mean "unit"?',
      '- "unit" is required.',
      '- "lines" must be an integer, but got "many".',
      'Expected arguments: unit (string), lines (integer, optional).',
    ].join('\n'),
  );
});

test('a tool with no parameters says how to call it', async () => {
  await expect(checkArguments('Backup', {}, { path: '/x' })).rejects.toThrow('Call it again with {}.');
});

test('no arguments at all are none, whatever the parameters are called', async () => {
  const args = await checkArguments('T', { constructor: { type: 'string', required: false } }, undefined);
  expect(args.constructor).toBeUndefined();
});

test('a secret is not repeated in a message', async () => {
  const error = await checkOne({ type: 'string', secret: true, maxLength: 3 }, 'hunter2').catch((thrown) => thrown);
  expect(error.message).toContain('"a" must be at most 3 characters long.');
  expect(error.message).not.toContain('hunter2');
});
