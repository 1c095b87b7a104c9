import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cutShort } from '../../src/config/cut-short.ts';
import { loadConfig } from '../../src/config/load.ts';
import { Sources } from '../../src/config/sources.ts';
import { configFile } from '../helpers/files.ts';

const WHOLE = `spec:
  builtins:
    systemd:
      control: true
      confirm:
        - get_unit_file
        - service_control
  tools:
    - name: Clean
      command: echo /srv/app/cache
      confirm: true
    - name: Deploy
      command: |
        echo one
        echo two
      parameters:
        - name: env
          enum:
            - staging
      confirm: true
`;

/** Gives a function that loads another version of `text`, and says whether it looks cut short. */
function comparedWith(text) {
  const file = configFile(text);
  function load() {
    const sources = new Sources();
    return { ...loadConfig({ config: file }, {}, sources), tree: sources.trees.get(file) };
  }
  const before = load();
  expect(before.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  return (next) => {
    writeFileSync(file, next);
    const { config, diagnostics, tree } = load();
    const loads = config !== undefined && diagnostics.every(({ severity }) => severity !== 'error');
    return { before: before.config, config, loads, fault: loads ? cutShort(before.tree, tree) : undefined };
  };
}

test('wherever the file is cut, each tool and toolset that would still be served is whole', () => {
  const edit = comparedWith(WHOLE);
  const entriesOf = ({ tools, builtins }) =>
    [...tools, ...Object.values(builtins)].map((entry) =>
      JSON.stringify(entry, (_, value) => (typeof value === 'string' ? value.trimEnd() : value)),
    );
  const outcomes = { served: 0, caught: 0 };
  for (let length = 0; length < WHOLE.length; length++) {
    const { before, config, loads, fault } = edit(WHOLE.slice(0, length));
    if (!loads) continue;
    outcomes[fault ? 'caught' : 'served']++;
    if (!fault) expect(entriesOf(before), WHOLE.slice(0, length)).toEqual(expect.arrayContaining(entriesOf(config)));
  }
  expect(Math.min(outcomes.served, outcomes.caught)).toBeGreaterThan(10);
});

const lessLastLine = WHOLE.replace(/.*\n$/, '');

test.each([
  ['an edit above, and a cut', WHOLE, lessLastLine.replace('echo one', 'echo 1'), 'spec/tools/1/confirm'],
  ['a new key, and a cut', WHOLE, `${lessLastLine}      title: Go\n`, 'spec/tools/1/confirm'],
  ['lost settings', `${WHOLE}  approvals: { secondPerson: true }\n`, WHOLE, 'spec/approvals'],
  ['a lost end mark', `${WHOLE}# end\n`, `${WHOLE}    - name: New\n      command: echo\n`, '# end'],
])('%s is caught', (_, before, now, lost) => {
  expect(comparedWith(before)(now).fault.message).toContain(`go on with "${lost}"`);
});

test.each([
  ['removing a guard in the middle', WHOLE.replace('      confirm: true\n', '')],
  ['turning the last guard off', `${lessLastLine}      confirm: false\n`],
  ['removing it, with the end mark', `${lessLastLine}# end\n`],
  ['removing the last tool', WHOLE.slice(0, WHOLE.indexOf('    - name: Deploy'))],
  ['adding a tool', `${WHOLE}    - name: New\n      command: echo\n`],
  ['removing settings that guard nothing', WHOLE, `${WHOLE}  deferLoading: true\n  listenAddr: localhost:1\n`],
])('%s is no cut', (_, now, before = WHOLE) => {
  expect(comparedWith(before)(now)).toMatchObject({ loads: true, fault: undefined });
});
