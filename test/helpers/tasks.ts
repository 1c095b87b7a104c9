import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const taskIdIn = (text) => /sysgate:\/\/tasks\/(\w+)/.exec(text)[1];

/** Shell that waits, for at most a minute, until the test makes the file "go" or ends and removes the folder. */
export const UNTIL_GO = 'for i in {1..600}; do [[ -e go || ! -e $PWD ]] && break; sleep 0.1; done';

/** A client's calls, giving their text. */
export const textCalls = (client) => async (name, args) =>
  (await client.callTool({ name, arguments: args })).content.map(({ text }) => text).join('\n');

export const recordPath = (stateDir, id) => join(stateDir, 'tasks', id, 'task.json');

/** The PID of the process that owns a task. */
export const ownerPid = (stateDir, id) => Number.parseInt(JSON.parse(readFileSync(recordPath(stateDir, id))).owner, 10);
