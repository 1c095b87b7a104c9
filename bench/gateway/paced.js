// Calls as a model makes them: few, to a server that has not warmed up, and with a pause before each.
import { setTimeout as sleep } from 'node:timers/promises';
import { MODERN } from './client.js';
import { interleaved, timed } from './measure.js';
import { printRow, ratio } from './report.js';
import { peers, sysgate, WORK, WORK_TOOLS, writeConfig } from './servers.js';

const PAUSE_MS = 15;
const SERVERS = 7;
const CALLS = 50;

async function pacedCalls(start) {
  const client = await start();
  await client.ask('tools/list');
  const times = [];
  while (times.length < CALLS) {
    await sleep(PAUSE_MS);
    times.push((await timed(() => client.call(WORK[0]))).ms);
  }
  await client.close();
  return times;
}

export async function paced() {
  const config = writeConfig('work.yaml', `spec:\n  tools:\n${WORK_TOOLS}`);
  // Such a call is on record before it starts.
  const changing = writeConfig('changing.yaml', `spec:\n  tools:\n${WORK_TOOLS.replaceAll(', readOnly: true', '')}`);
  for (const transport of ['stdio', 'HTTP']) {
    const starters = {
      sysgate: () => sysgate[transport](config),
      modern: () => sysgate[transport](config, MODERN),
      mayChange: () => sysgate[transport](changing),
      ...peers[transport],
    };
    const { modern, mayChange, ...times } = await interleaved(starters, SERVERS, pacedCalls);
    printRow(`paced call, ${transport}`, 'ms', times, ratio(times));
    const in2026 = { ...times, sysgate: modern };
    printRow(`paced call, ${transport}, revision ${MODERN}`, 'ms', in2026, ratio(in2026));
    const notReadOnly = { ...times, sysgate: mayChange };
    printRow(`paced call, ${transport}, not \`readOnly\``, 'ms', notReadOnly, ratio(notReadOnly));
  }
}
