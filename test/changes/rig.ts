import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCall } from '../../src/audit/history-calls.ts';
import { asChanges } from '../../src/audit/history-changes.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';

export const idIn = ({ text }) => /UndoChange \{"id":"(\w+)"\}$/.exec(text)?.[1];

/** A client whose user is asked. `answer` runs while they decide. */
export function asking(answer = () => {}) {
  const questions = [];
  const client = {
    supports: () => true,
    async showForm({ params }) {
      questions.push(params.message);
      await answer();
      return { action: 'accept', content: { approve: true } };
    },
  };
  return { questions, context: { client } };
}

/** A gateway whose `spec` is made from a folder with these files. */
export async function gatewayWith(files, specFor) {
  const root = tempFolder(files);
  const stateDir = join(tempFolder(), 'state');
  const config = configFile({ stateDir, ...specFor(root) });
  const opened = await openGateway(config);
  const { call, audit } = opened;
  return {
    ...opened,
    ...{ root, stateDir, configPath: config },
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    replace: (old_text, replacement, context = {}, more = {}) =>
      call('file_edit', { file_path: 'f', operation: 'replace', old_text, replacement, ...more }, context),
    undo: (result, context = {}) => call('UndoChange', { id: idIn(result) }, context),
    recordOf: async (id) => (await asChanges(audit.history, [await readCall(audit.history, { id })]))[0],
  };
}
