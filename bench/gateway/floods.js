import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timed } from './measure.js';
import { printRow } from './report.js';
import { folder, sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';

const SIZE = 16_000_000;
const END = 'the end';

/** What each output repeats. */
const FLOODS = {
  'short lines': 'y\n',
  'one coloured line': 'a \x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K ',
  'a spinner': '|\b/\b',
  frames: '\r1%',
  'lone CRs': 'a\rb\r',
  'redrawn lines': 'a 1\nb 1\n\x1b[2A',
};

/** The longest that a simple call takes while another call prints 16 MB. */
export async function floods() {
  const file = join(folder, 'flood');
  const tool = `    - { name: Flood, description: Print., command: "cat ${file}", timeoutSeconds: 120 }\n`;
  const client = await sysgate.stdio(
    writeConfig('floods.yaml', `spec:\n  promoteAfterSeconds: 0\n  tools:\n${tool}${WORK_TOOLS}`),
  );
  await client.call(WORK[0]);
  for (const [name, unit] of Object.entries(FLOODS)) {
    writeFileSync(file, `${unit.repeat(SIZE / unit.length)}\n${END}`);
    let result;
    client.ask('tools/call', { name: 'Flood', arguments: {} }).then((answer) => {
      result = answer;
    });
    let longest = 0;
    while (!result) longest = Math.max(longest, (await timed(() => client.call(WORK[0]))).ms);
    if (result.isError || !result.content[0].text.includes(END)) throw new Error(`Wrong answer for ${name}.`);
    printRow(`longest call beside 16 MB of ${name}`, 'ms', { sysgate: longest });
  }
  await client.close();
}
