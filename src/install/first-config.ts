import { readFileSync } from 'node:fs';
import { isMap, parseDocument } from 'yaml';
import { packagedPath } from '../support/package.ts';
import type { Machine } from './machine.ts';

const LOG_GROUPS = ['spec', 'profiles', 'inspect', 'groups'];

const packaged = (name: string) => parseDocument(readFileSync(packagedPath(`config/${name}`), 'utf8'));

/** The service's settings from service.yaml, followed by all else that default.yaml has. */
export async function firstConfig(machine: Machine): Promise<string> {
  const config = packaged('service.yaml');
  const tools = packaged('default.yaml').get('spec');
  for (const pair of isMap(tools) ? tools.items : []) {
    if (!config.hasIn(['spec', String(pair.key)])) config.addIn(['spec'], pair);
  }
  if (!(await machine.hasGroup('adm'))) config.setIn(LOG_GROUPS, ['systemd-journal']);
  return config.toString({ lineWidth: 0, flowCollectionPadding: false });
}
