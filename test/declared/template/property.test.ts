// Builds commands from carriers, wrappers and sinks, and runs those that load silently in real bash.
// PROPERTY_RUNS and PROPERTY_SEED widen the search.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { singleQuote } from '../../../src/support/quoting.ts';
import { samples } from '../../helpers/quick.ts';
import { MARKERS, workshop } from './stand-ins.ts';

/** Each takes a quoted word that holds the value, a fresh name, and what to do with the word that holds it next. */
const CARRIERS = [
  (word, v, next) => `${v}=${word}; ${next(`"$${v}"`)}`,
  (word, v, next) => `declare ${v}=${word}; ${next(`"\${${v}:-a}"`)}`,
  (word, v, next) => `: "\${${v}:=${word}}"; ${next(`"$${v}"`)}`,
  (word, v, next) => `${v}=(a); ${v}+=(${word}); ${next(`"\${${v}[1]}"`)}`,
  (word, v, next) => `declare -A ${v}; ${v}[k]=${word}; ${next(`"\${${v}[k]}"`)}`,
  (word, v, next) => `printf -v ${v} %s ${word}; ${next(`"$${v}"`)}`,
  (word, v, next) => `${v}=${word}; ${next(`"\${${v}#a/}"`)}`,
  (word, v, next) => `${v}=${word}; p${v}=${v}; ${next(`"\${!p${v}}"`)}`,
  (word, v, next) => `if [ -e f ]; then ${v}=${word}; else ${v}=a; fi; ${next(`"$${v}"`)}`,
  (word, v, next) => `for ${v} in a ${word}; do ${next(`"$${v}"`)}\ndone`,
  (word, v, next) => `read -r ${v} <<< ${word}; ${next(`"$${v}"`)}`,
  (word, v, next) => `read -r _ ${v} <<< ${word}; ${next(`"$${v}"`)}`,
  (word, v, next) => `printf '%s\\n' ${word} | while read -r ${v}; do ${next(`"$${v}"`)}\ndone`,
  (word, v, next) => `mapfile -t ${v} < <(printf %s ${word}); ${next(`"\${${v}[0]}"`)}`,
  (word, v, next) => `read -r ${v} <<E${v}\n${word.slice(1, -1)}\nE${v}\n${next(`"$${v}"`)}`,
  (word, v, next) => `${v}() { ${next('"$2"')}\n}; ${v} a ${word}`,
  (word, v, next) => `${v}() { printf %s "$1"; }; r${v}=$(${v} ${word}); ${next(`"$r${v}"`)}`,
  (word, _, next) => `set -- a ${word}; shift; ${next('"$1"')}`,
  (word, _, next) => next(`"$(printf %s ${word})"`),
  (word, v, next) => `${v}=$(tr Z Y <<< ${word}); ${next(`"$${v}"`)}`,
  (word, v, next) => `printf %s ${word} > ${v}.txt; ${next(`"$(cat ${v}.txt)"`)}`,
  (word, v, next) => `env ${v}=${word} bash -c ${singleQuote(next(`"$${v}"`))}`,
  (word, v, next) => `export ${v}=${word}; enclave bash -c ${singleQuote(next(`"$${v}"`))}`,
  (word, v, next) => `docker exec -e ${v}=${word} box bash -c ${singleQuote(next(`"$${v}"`))}`,
  (word, _, next) => `bash -c ${singleQuote(next('"$1"'))} -- ${word}`,
  (word, _, next) => `printf '%s\\0' ${word} | xargs -0 bash -c ${singleQuote(next('"$1"'))} sh`,
  (word, v, next) => `ssh h ${singleQuote(`read -r ${v}; ${next(`"$${v}"`)}`)} <<< ${word}`,
];

const WRAPPERS = [
  ...['env A=1', 'timeout 9', 'nice --', 'sudo -u app', 'prlimit --cpu=9 --', 'sshpass -e', '$(echo env)'],
  ...['docker exec -i box', 'kubectl exec pod --', 'enclave', 'enclave --as app --'],
];

/** Each takes the word, and the wrappers to put before its program. The last ones are safe. */
const SINKS = [
  (word) => `eval echo ${word}`,
  (word) => `echo $((${word.slice(1, -1)}))`,
  (word) => `[[ ${word} -eq 1 ]]`,
  (word) => `declare -i n=${word}`,
  (word) => `date >& ${word}`,
  (word, wrap) => `${wrap} sh -c ${word}`,
  (word, wrap) => `${wrap} bash -euo pipefail -c "echo "${word}`,
  (word, wrap) => `${wrap} ssh h echo ${word}`,
  (word, wrap) => `echo echo ${word} | ${wrap} sh`,
  (word, wrap) => `${wrap} relay "echo '"${word}"'"`,
  (word, wrap) => `${wrap} awk -v v=${word} 'BEGIN { system("echo " v) }'`,
  (word, wrap) => `${wrap} report ${word}`,
  (word, wrap) => `${wrap} report a ${word.slice(1, -1)}`,
  (word, wrap) => `${wrap} sh -c 'report "$1"' -- ${word}`,
  (word, wrap) => `echo ${word} | ${wrap} xargs report`,
  (word, wrap) => `${wrap} report -- ${word}`,
  (word, wrap) => `${wrap} sh -c 'echo "$1"' sh ${word}`,
  (word) => `printf '%s\\n' ${word}`,
];

const commands = fc
  .tuple(
    fc.array(fc.constantFrom(...CARRIERS), { maxLength: 3 }),
    fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 2 }),
    fc.constantFrom(...SINKS),
  )
  .map(([carriers, wrappers, sink]) => {
    const from = (at, word) =>
      carriers[at] ? carriers[at](word, `v${at}`, (next) => from(at + 1, next)) : sink(word, wrappers.join(' '));
    return from(0, '"{{x}}"');
  });

it('reports at load, refuses at the call, or runs harmlessly', { timeout: 600_000 }, async () => {
  const shop = workshop();
  const numRuns = Number(process.env.PROPERTY_RUNS ?? samples(300));
  const counts = { reported: 0, refused: 0, harmless: 0, tried: 0, real: 0 };
  const isStopped = fc.asyncProperty(commands, async (command) => {
    const { problems, call } = shop.compile(command);
    if (problems.some(({ severity }) => severity === 'error')) {
      expect(problems[0].message).toMatch(/allowCode/);
      // Every tenth is run with the checks off, to show that the grammar makes commands that do run a value.
      if (counts.reported++ % 10 > 0) return;
      counts.tried++;
      if (await shop.isReal(command, MARKERS)) counts.real++;
      return;
    }
    for (const value of MARKERS) {
      const { refusal, ran } = await call(value);
      expect(ran, value).toBe(false);
      counts[refusal ? 'refused' : 'harmless']++;
    }
  });
  await fc.assert(isStopped, { seed: Number(process.env.PROPERTY_SEED ?? 20_261_225), numRuns, endOnFailure: true });
  expect(counts.real).toBeGreaterThan(counts.tried / 2);
  for (const count of [counts.reported, counts.refused, counts.harmless]) expect(count).toBeGreaterThan(numRuns / 10);
});
