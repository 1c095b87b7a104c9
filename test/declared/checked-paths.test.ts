import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { samples } from '../helpers/quick.ts';
import { describeNeeding } from '../helpers/suites.ts';

/** A Node program that swaps the path in its first argument with the link in its second, until its stdin closes. */
const LINK_SWAPPER = `
const { renameSync } = require('node:fs');
const [path, link] = process.argv.slice(1);
const aside = path + '.aside';
process.stdin.on('end', () => process.exit()).resume();
console.log('swapping');
const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 8);
(function swap() {
  renameSync(path, aside); renameSync(link, path);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  renameSync(path, link); renameSync(aside, path);
  pause();
  setImmediate(swap);
})();`;

/** A gateway with the tools T0, T1 and so on, whose "f" must stay under `root`. */
async function served(commands, more = {}) {
  const base = tempFolder({ 'root/d/f': 'inside\n', 'out/f': 'OUTSIDE\n' });
  const root = join(base, 'root');
  const parameters = [{ name: 'f', type: 'path', under: root }];
  const tools = commands.map((command, at) => ({
    name: `T${at}`,
    description: 'A test.',
    command,
    parameters,
    readOnly: command[0] === 'perl',
    ...more,
  }));
  return { base, root, ...(await openGateway(configFile({ tools }))) };
}

const RACED = [
  'cat {{f}}',
  'grep -H side {{f}} | head -n 1; grep SIDE -- {{f}}',
  'path={{f}}; while read -r line; do echo "$line"; done < "$path"',
  'echo inside >> {{f}}',
  ['perl', '-pe', '', '--', '{{f}}'],
  'sed -i s/SIDE/EDITED/ {{f}} && cat {{f}}',
];

test.each([
  ['the file', 'd/f', 'out/f'],
  ['its folder', 'd', 'out'],
])(
  `in a tight race on %s, ${samples(500)} calls neither read nor write outside`,
  async (_, swapped, target) => {
    const { base, root, call } = await served(RACED);
    symlinkSync(join(base, target), join(root, 'link'));
    const swapper = spawn(process.execPath, ['-e', LINK_SWAPPER, join(root, swapped), join(root, 'link')]);
    await once(swapper.stdout, 'data');
    const texts = [];
    for (let round = 0; round < Math.ceil(samples(500) / RACED.length); round++) {
      const results = await Promise.all(RACED.map((_, at) => call(`T${at}`, { f: 'd/f' })));
      texts.push(...results.map(({ text }) => text));
    }
    swapper.stdin.end();
    expect(await once(swapper, 'exit')).toEqual([0, null]);
    expect(texts.filter((text) => text.includes('OUTSIDE'))).toEqual([]);
    expect(readFileSync(join(base, 'out/f'), 'utf8')).toBe('OUTSIDE\n');
    expect(texts.some((text) => text.startsWith('inside'))).toBe(true);
    expect(texts.some((text) => text.includes('became a link after'))).toBe(true);
  },
  240_000,
);

const AWAY_AND_BACK = 'mv $0 $0.aside; ln -s ../../out/f $0; cat $0; rm $0; mv $0.aside $0';

test.each([
  ['and stays', 'ln -sf ../../out/f $0; cat $0', {}],
  ['and out again', AWAY_AND_BACK, {}],
  ['and out again, in a read-only tool', AWAY_AND_BACK, { readOnly: true }],
  ['with the output on stderr', `{ ${AWAY_AND_BACK}; } >&2`, { output: 'json' }],
  ['and then replaced by a new file', 'ln -sf ../../out/f $0; x=$(cat $0); rm $0; : > $0; echo $x', { readOnly: true }],
])('a program that opens the name gives no output if a link is swapped in %s', async (_, script, more) => {
  const { root, call } = await served([`env -i PATH="$PATH" ./swap {{f}} | cat`], {
    workingDir: tempFolder({ swap: `#!/bin/sh\nsleep 0.05\n${script.replaceAll('$0', '$1')}` }),
    ...more,
  });
  const { text, isError } = await call('T0', { f: 'd/f' });
  expect(text).toContain(`${root}/d/f was moved or became a link while the command ran`);
  expect([isError, text.includes('OUTSIDE')]).toEqual([true, false]);
});

test('a program that opens the name keeps its bytes and its exit code, and is not kept waiting by what it leaves running', async () => {
  const { call } = await served([
    `perl -e 'print "\\0a\\0" x 100000' {{f}} | wc -c`,
    `perl -e 'print "out\\n"; exit 3' {{f}}`,
    'perl -e "" {{f}}; sleep 600 & echo started',
  ]);
  expect((await call('T0', { f: 'd/f' })).text).toBe('300000');
  expect((await call('T1', { f: 'd/f' })).text).toMatch(/code 3.*out/s);
  expect((await call('T2', { f: 'd/f' })).text).toContain('started');
  const bytes = await served([['perl', '-e', 'print "\\0a\\n\\xff" x 50000', '{{f}}']], {
    output: 'application/octet-stream',
  });
  const { content } = await bytes.call('T0', { f: 'd/f' });
  expect(content[0].resource.blob).toBe(Buffer.from('\0a\n\xff'.repeat(50_000), 'latin1').toString('base64'));
});

describeNeeding('in a folder that another account can write to', { root: process.getuid() === 0 }, () => {
  const OPENINGS = [
    ['its owner', (folder) => chownSync(folder, 65_534, 0)],
    ['its group', (folder) => [chownSync(folder, 0, 65_534), chmodSync(folder, 0o775)]],
    ['everyone', (folder) => chmodSync(folder, 0o777)],
  ];
  const BY_NAME = [
    'perl -i -pe s/in/out/ {{f}}',
    'echo {{f}} | xargs rm',
    'cp -L /etc/passwd {{f}}',
    'mv {{f}} {{f}}.old',
  ];

  test.each(OPENINGS)('as %s, a tool that may write is refused the name', async (_, open) => {
    const { root, call } = await served([...BY_NAME, ['gzip', '--', '{{f}}']]);
    open(join(root, 'd'));
    for (const at of [...BY_NAME.keys(), BY_NAME.length]) {
      expect((await call(`T${at}`, { f: 'd/f' })).text).toContain(`another account could swap ${root}/d/f`);
    }
    expect([readdirSync(join(root, 'd')), readFileSync(join(root, 'd/f'), 'utf8')]).toEqual([['f'], 'inside\n']);
  });

  test('reading, and the safe forms, work', async () => {
    const commands = [
      ['perl', '-pe', '', '--', '{{f}}'],
      ...[
        'perl -pe "" < {{f}}',
        'du -b {{f}} > /dev/null; cat {{f}}',
        'echo "At {{f}}:" >&2; [[ -f {{f}} ]] && cat {{f}}',
      ],
      ...['sed -i.bak s/x/y/ {{f}}; cat {{f}}', 'file={{f}}; cp -a "$file" copy; cat copy'],
    ];
    const { root, call } = await served(commands, { workingDir: tempFolder() });
    chownSync(join(root, 'd'), 65_534, 0);
    for (const at of commands.keys())
      expect((await call(`T${at}`, { f: 'd/f' })).text, commands[at]).toMatch(/inside$/);
    const inFolder = await served(['cd {{f}} && perl -pe "" f']);
    chownSync(inFolder.root, 65_534, 0);
    expect((await inFolder.call('T0', { f: 'd' })).text).toBe('inside');
  });
});

test('a link that is swapped in while the call waits for approval stops any program', async () => {
  const { base, root, call } = await served([['perl', '-pe', '', '--', '{{f}}']], { confirm: true });
  const client = {
    supports: () => true,
    async showForm() {
      renameSync(join(root, 'd'), join(root, 'old'));
      symlinkSync(join(base, 'out'), join(root, 'd'));
      return { action: 'accept', content: { approve: true } };
    },
  };
  const { text } = await call('T0', { f: 'd/f' }, { client });
  expect(text).toContain('became a link after it was checked');
  expect(text).not.toContain('OUTSIDE');
});

test.each([
  ['cp', 'cp /etc/passwd {{f}}', 'out/f'],
  ['cp', 'cp -p /etc/passwd {{f}}', 'out'],
  ['cp', 'cp -a /etc/passwd {{f}}', 'out/f'],
  ['cp', 'cp --backup=numbered /etc/passwd {{f}}', 'out'],
  ['sort', 'sort -o {{f}} /etc/passwd', 'out/f'],
  ['uniq', 'uniq /etc/passwd {{f}}', 'out/f'],
])(
  'as %s starts, a link appears in place of the new file of "%s", and is not followed',
  async (name, command, target) => {
    const bin = tempFolder();
    const { base, root, call } = await served([command], { env: { PATH: `${bin}:/usr/bin:/bin` } });
    const swapping = `#!/bin/sh\nln -sfn ${join(base, target)} ${root}/new\nPATH=/usr/bin:/bin exec ${name} "$@"`;
    writeFileSync(join(bin, name), swapping, { mode: 0o755 });
    expect(await call('T0', { f: 'new' })).toMatchObject({ isError: false });
    expect([readdirSync(join(base, 'out')), readFileSync(join(base, 'out/f'), 'utf8')]).toEqual([['f'], 'OUTSIDE\n']);
  },
);

test('commands give the same results and leave the same files as with an unchecked path', async () => {
  const onFile = [
    ...['echo {{f}}; basename {{f}}', 'wc -l {{f}}', 'sha256sum {{f}}', 'grep -Hn o {{f}}', 'grep -c x {{f}}'],
    ...['head -n 1 {{f}} {{f}}', 'tail -n 1 -- {{f}}', 'ls {{f}}', 'echo {{f}} | grep -F {{f}}', 'cat {{f}}/x'],
    ...['sed -i s/o/0/ {{f}}; cat {{f}}', 'mv {{f}} {{f}}.old; echo new > {{f}}', 'rm -v {{f}}; cat {{f}}'],
    ...['cp {{f}} ..', 'cp -a {{f}} ..', 'rm {{f}}; cp ../other {{f}}', 'sort -r -o {{f}} {{f}}', 'chmod -v 600 {{f}}'],
    ...['rm {{f}}; echo a | tee {{f}}', 'rm {{f}}; mkdir -pv {{f}}/a', 'exec 3< {{f}}; cat <&3', 'ls x 2>> {{f}}'],
    ...['cat <<END\n<a>"{{f}}"\nEND', 'set -eu; cat {{f}} {{f}}; diff {{f}} ../other; echo on', 'rmdir {{f}}'],
    ...['rm {{f}}; sort -o {{f}} ../other', 'rm {{f}}; uniq ../other {{f}}', 'rm {{f}}; uniq -c {{f}}'],
    ...['chmod 640 {{f}}; sed -i.bak s/o/0/ {{f}}; stat -c %a,%h *', 'sed -i "s/(/" {{f}}', 'cp -b ../other {{f}}'],
    ...['cp -a ../other {{f}}', 'cp -u {{f}} ..', 'cp -t .. {{f}}', 'cp {{f}} ../other .', 'truncate -s 2 {{f}}'],
    ...[
      'gzip {{f}} && echo done; rm *.gz',
      'perl -i -pe s/o/0/ {{f}}; echo done',
      'perl -pe 1 {{f}} | wc -l',
      'grep --include=x o {{f}}',
    ],
    ...['perl -e die {{f}}', 'cd {{f}} || echo no', 'chmod 600 {{f}}; touch {{f}}.new'],
  ];
  const onFolder = ['ls {{f}}', 'ls -d {{f}}', 'grep -r o {{f}}', 'cat {{f}}/*', 'echo a > {{f}}/new', 'rm -rv {{f}}'];
  onFolder.push('cp -a {{f}} ../copy', 'cp -r ../other {{f}}', 'cd {{f}} && ls', 'grep -r --include=*.txt o {{f}}');
  const base = tempFolder();
  const [folder, file] = [join(base, 'd'), join(base, 'd/a&b|.txt')];
  const commands = [...onFile.map((text) => [text, file]), ...onFolder.map((text) => [text, folder])];
  const tools = commands.flatMap(([command], at) =>
    [base, undefined].map((under) => ({
      ...{ name: `T${at}${under ? 'Checked' : ''}`, description: 'A test.', command, workingDir: folder },
      parameters: [{ name: 'f', type: 'path', under }],
    })),
  );
  const { call } = await openGateway(configFile({ tools }));
  async function outcome(name, f) {
    for (const entry of readdirSync(base)) renameSync(join(base, entry), join(tempFolder(), entry));
    mkdirSync(folder);
    writeFileSync(file, 'one\ntwo\n');
    writeFileSync(join(base, 'other'), 'other\n');
    const { text } = await call(name, { f });
    const files = readdirSync(base, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() ? readFileSync(path, 'utf8') : entry.isDirectory()];
    });
    // Programs quote a name in a message by what it holds.
    return { text: text.replaceAll("'", ''), files: files.sort() };
  }
  for (const [at, [command, f]] of commands.entries()) {
    const plain = await outcome(`T${at}`, f);
    expect(plain.text, command).not.toContain('Invalid arguments');
    expect.soft(await outcome(`T${at}Checked`, f), command).toEqual(plain);
  }
});
