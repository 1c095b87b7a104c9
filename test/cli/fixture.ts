import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeFolder } from '../helpers/live-folder.ts';

export const IMAGE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff, 0x0a]);
export const PAGED = 12;

const tool = (name, command, more = {}) => ({ name, description: `About ${name}.`, command, ...more });
const optional = (name, more = {}) => ({ name, required: false, ...more });

/** A config that the command line's tests share. `remove` deletes it. */
export function writeFixture() {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-cli-'));
  const spec = {
    limits: { pageSize: 5 },
    tools: [
      tool('Echo', "printf '[%s]' {{text}} {{count}} {{#if loud}}loud{{/if}} {{items}}", {
        parameters: [
          { name: 'text', description: 'What to say.', allowLeadingDash: true },
          optional('count', { type: 'integer' }),
          optional('loud', { type: 'boolean' }),
          optional('items', { type: 'array', items: 'string' }),
        ],
      }),
      tool('Clash', "printf '[%s]' {{json}} {{command}} {{server}}", {
        parameters: ['json', 'command', 'server'].map((name) => optional(name)),
      }),
      tool('Fail', 'echo broken; exit 7'),
      tool('Touch', 'touch -- {{path}}', { parameters: ['path'] }),
      tool('Image', ['cat', join(folder, 'image.png')], { output: 'image/png' }),
      tool('Big', 'seq 1 100000', { maxOutputBytes: 1_000_000 }),
      tool('Wait', 'echo $$ > {{file}}; exec sleep 100', {
        parameters: [{ name: 'file', type: 'path' }],
        timeoutSeconds: 100,
      }),
    ],
    resources: Array.from({ length: PAGED }, (_, n) => ({
      uri: `t://r/${n}`,
      description: `No. ${n}.`,
      content: `c${n}`,
    })),
  };
  writeFileSync(join(folder, 'image.png'), IMAGE);
  writeFileSync(join(folder, 'sysgate.yaml'), JSON.stringify({ spec }));
  return { config: join(folder, 'sysgate.yaml'), remove: () => removeFolder(folder) };
}
