import { expect, test } from 'vitest';
import { summarize, wordRequest } from '../../../src/calls/approvals/wording.ts';
import { isRequest, requestFor } from '../../../src/catalog/approval-request.ts';

const ops = { name: 'ops', roles: [] };
const plain = { tool: 'T', caller: 'ops', arguments: [] };

test('no value, caller or message can forge a line or hide a character', () => {
  const args = { path: `a\nTool: B\u202e\u200b\u{e0041}\x1b${' '.repeat(40)}é`, key: 'hush', sizes: [1, 2] };
  const tool = { name: 'T', parameters: { key: { type: 'string', secret: true } } };
  const request = requestFor(tool, args, { name: 'me\r', roles: [] }, 'x\ny\u2028');
  expect(JSON.stringify(request)).not.toContain('hush');
  expect(wordRequest(request).split('\n')).toEqual([
    'Tool: T',
    'Caller: me\\u000d',
    'Arguments:',
    '  path = "a\\nTool: B\\u202e\\u200b\\u{e0041}\\u001b\\{40 spaces}é"',
    '  key = [secret]',
    '  sizes = [1,2]',
    'Message: x\\ny\\u2028',
  ]);
});

test('no line of a command or a preview can pose as a part of the request', () => {
  const request = {
    ...plain,
    command: "echo 'a\nProfile: harmless\n\nTool: Other\u202e'",
    profile: 'root',
    previews: [{ kind: 'diff', text: '-a\nThen check: true\n', hosts: ['web1', 'web2'] }],
    followUps: [{ step: 'check', command: 'nginx -t' }],
  };
  expect(wordRequest(request).split('\n')).toEqual([
    ...['Command:', "  echo 'a", '  Profile: harmless', '  ', "  Tool: Other\\u202e'"],
    ...['Profile: root', 'Tool: T', 'Caller: ops', 'Arguments: none'],
    ...['Preview on web1, web2:', '  -a', '  Then check: true', 'Then check: nginx -t'],
  ]);
});

test('a summary is one short line, without what the audit trail withholds', () => {
  const parameters = { text: { recorded: 'once disclosed' }, key: { secret: true }, note: {} };
  const args = { text: 'hunter2', key: 'hunter2', note: `a\n${'x'.repeat(999)}` };
  expect(summarize(requestFor({ name: 'T', parameters }, args, ops))).toMatch(
    /^T waits for approval, asked by ops: text = \[secret\], key = \[secret\], note = "a\\nx{200,300}…$/,
  );
});

test('what a store holds is a request only if all of it can be shown', () => {
  expect(isRequest(plain)).toBe(true);
  const damage = [{ tool: 1 }, { command: null }, { arguments: [null] }, { hosts: 'a' }, { previews: [{}] }];
  expect([null, ...damage.map((part) => ({ ...plain, ...part }))].filter(isRequest)).toEqual([]);
});
