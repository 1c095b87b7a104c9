import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeFailure } from '../../src/linux/dialogs/backends.ts';
import { summarizeFailure } from '../../src/linux/privilege/failure.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';

/** A strict JSON parser refuses a whole message that holds half of a surrogate pair. */
function expectWholeCharacters(text) {
  expect(text).toContain('🙂');
  expect(text).not.toMatch(/\p{Cs}/u);
}

// Whatever the limit, it falls inside a character of one of these two.
describe.each(['', 'a'])('a text that is cut ends on a whole character, after "%s"', (lead) => {
  const long = lead + '🙂'.repeat(3000);
  const tool = { name: 'Count', description: long, command: 'true', parameters: [{ name: 'n', type: 'integer' }] };

  test('in a refusal and in the audit file', async () => {
    const file = join(tempFolder(), 'audit.jsonl');
    const { call } = await openGateway(configFile({ tools: [tool], audit: { file } }));
    expectWholeCharacters((await call('Count', { n: long })).text);
    expectWholeCharacters(JSON.parse(readFileSync(file, 'utf8')).arguments.n);
  });

  test("in a search result's description", async () => {
    const { call } = await openGateway(configFile({ tools: [tool] }));
    expectWholeCharacters((await call('linux_system_tool_search', { query: 'Count' })).text);
  });

  test("in a program's complaint", () => {
    const outcome = { kind: 'exited', code: 1 };
    expectWholeCharacters(describeFailure('zenity', { outcome, stderr: long }));
    expectWholeCharacters(summarizeFailure(outcome, long, {}).context[0]);
  });
});
