import { mkdtempSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { workshop } from './stand-ins.ts';

const SCRIPTS = {
  onweb: '#!/bin/bash\nexec ssh web "$@"\n',
  asapp: '#!/bin/sh\nexec su app -c "$*"\n',
  retry: '#!/usr/bin/env bash\nfor i in 1 2; do "$@" && exit; done\n',
  nested: '#!/bin/bash\nexec onweb "$@"\n',
  again: '#!/bin/bash\n[ -n "$DONE" ] || DONE=1 again "$@"\n',
  quiet: '#!/bin/bash\nrelay() { :; }\nrelay "$1"\n',
  'job.sh': 'eval "echo $1"\n',
  'lib.sh': 'remote() { ssh web "$@"; }\nfunction say { echo "$1"; }\n',
};

function withScripts(template) {
  const folder = tempFolder(SCRIPTS);
  return { folder, command: `PATH=${folder}:$PATH; ${template.replaceAll('DIR', folder)}`, shop: workshop() };
}

it.each([
  ['onweb echo {{x}}', 'onweb'],
  ['echo "{{x}}" | onweb', 'onweb'],
  ['sudo asapp echo {{x}}', 'asapp'],
  ['DIR/asapp echo {{x}}', 'asapp'],
  ['v={{x}}; retry $v', 'retry'],
  ['nested echo {{x}}', 'onweb'],
  ['bash DIR/job.sh {{x}}', 'job.sh'],
  ['. DIR/lib.sh; remote echo {{x}}', 'lib.sh'],
])('guards %s, and names the script that runs the value', async (template, file) => {
  const { folder, command, shop } = withScripts(template);
  expect(await shop.isReal(command, ['touch M', ';touch M'])).toBe(true);
  expect(shop.compile(command).problems).toMatchObject([
    { message: expect.stringContaining(`(in ${folder}/${file})`) },
  ]);
  for (const value of ['touch M', ';touch M']) expect(await shop.defence(command, value)).toMatch(/^(error|refused)$/);
});

it('reads a script in /dev/shm, which is no device', async () => {
  const folder = mkdtempSync('/dev/shm/sysgate-test-');
  onTestFinished(() => removeFolder(folder));
  writeFileSync(`${folder}/job.sh`, SCRIPTS['job.sh']);
  const [shop, command] = [workshop(), `bash ${folder}/job.sh {{x}}`];
  expect(await shop.isReal(command, ';touch M')).toBe(true);
  expect(await shop.defence(command, ';touch M')).toMatch(/^(error|refused)$/);
});

it.each(['retry echo {{x}}', 'echo {{x}} | onweb cat', 'again {{x}}', '. DIR/lib.sh; say {{x}}'])(
  'is silent on %s, where the value stays data',
  async (template) => {
    const { command, shop } = withScripts(template);
    expect(await shop.defence(command, ';touch M')).toBe('harmless');
  },
);

it("keeps a script's functions from hiding the command's programs", async () => {
  const { command, shop } = withScripts('quiet {{x}}; relay "echo {{x}}"');
  expect(await shop.isReal(command, ';touch M')).toBe(true);
  expect(await shop.defence(command, ';touch M')).toBe('refused');
});
