// What the gateway's unit and an administrator's drop-ins say.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { GATEWAY_DROP_IN, GATEWAY_UNIT, UNIT_FOLDER } from './layout.ts';

export const UNIT_FILE = `${UNIT_FOLDER}/${GATEWAY_UNIT}`;

/** Empty if there is no unit and no drop-in. The drop-in that an install writes is left out. */
export function unitText(): string {
  const folder = `${UNIT_FILE}.d`;
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.conf')) : [];
  return [UNIT_FILE, ...names.sort().map((name) => `${folder}/${name}`)]
    .filter((file) => file !== GATEWAY_DROP_IN && existsSync(file))
    .map((file) => readFileSync(file, 'utf8').replaceAll('\\\n', ' '))
    .join('\n');
}

/** The values of a setting that may be repeated. An empty one clears those before it. */
export function valuesOf(text: string, setting: string): string[] {
  const lines = text.matchAll(new RegExp(`^[ \\t]*${setting}[ \\t]*=(.*)$`, 'gm'));
  const values = [...lines].map(([, value = '']) => value.trim());
  return values.slice(values.lastIndexOf('') + 1);
}
