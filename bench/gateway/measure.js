import { readdirSync, readFileSync } from 'node:fs';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed(work) {
  const started = performance.now();
  const value = await work();
  return { value, ms: performance.now() - started };
}

/** From the spawn to the answer of the first tools/list. */
export async function startTime(start) {
  const { ms, value: client } = await timed(async () => {
    const started = await start();
    if ((await started.ask('tools/list')).tools.length === 0) throw new Error('It lists no tools.');
    return started;
  });
  await client.close();
  return ms;
}

/** Runs `sample` on each contender in turn, round after round, and gives the median of each one's samples. */
export async function interleaved(contenders, rounds, sample) {
  const entries = Object.entries(contenders).map(([name, contender]) => ({ name, contender, samples: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { contender, samples } of round % 2 ? entries.toReversed() : entries)
      samples.push(await sample(contender));
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples.flat())]));
}

export async function latencies(client, work, count) {
  const times = [];
  while (times.length < count) times.push((await timed(() => client.call(work))).ms);
  return times;
}

export async function callsPerSecond(client, work, callers, count) {
  let left = count;
  async function caller() {
    while (left-- > 0) await client.call(work);
  }
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: callers }, caller)))).ms;
}

/** A process and all below it. */
export function familyOf(pid) {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid, ...children.flatMap(familyOf)];
}

/** The proportional set size of a process and all below it, in MB. */
export function memoryOf(pid) {
  const kibibytes = (member) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${member}/smaps_rollup`, 'utf8'))[1]);
  return familyOf(pid).reduce((sum, member) => sum + kibibytes(member), 0) * 0.001024;
}

const TICKS_A_SECOND = 100;

/** The processor time of a process and all below it. */
export function cpuSeconds(pid) {
  const ticks = familyOf(pid).flatMap((member) => {
    const stat = readFileSync(`/proc/${member}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 14);
  });
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_A_SECOND;
}
