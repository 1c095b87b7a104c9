import { expect, test } from 'vitest';
import { wordRequest } from '../../../src/calls/approvals/wording.ts';

test('no value, caller or message can forge a line or hide a character', () => {
  const args = { path: `a\nTool: B\u202e\u200b\u{e0041}\x1b${' '.repeat(40)}é`, key: 'hush', sizes: [1, 2] };
  const request = { tool: 'T', args, parameters: { key: { type: 'string', secret: true } }, message: 'x\ny\u2028' };
  expect(wordRequest(request, { name: 'me\r', roles: [] }).split('\n')).toEqual([
    'Tool: T',
    'Caller: me\\u000d',
    'Arguments:',
    '  path = "a\\nTool: B\\u202e\\u200b\\u{e0041}\\u001b\\{40 spaces}é"',
    '  key = [secret]',
    '  sizes = [1,2]',
    'Message: x\\ny\\u2028',
  ]);
});
