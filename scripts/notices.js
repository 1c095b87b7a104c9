// The licence notices of the packages whose code is in the bundle.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { root } from './project.js';

function noticeOf(folder) {
  const read = (name) => readFileSync(resolve(folder, name), 'utf8').trim();
  const { name, version, license = 'see below', author } = JSON.parse(read('package.json'));
  const files = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(entry.name));
  const fallback = `This package has no licence file. Author: ${author?.name ?? author ?? 'not stated'}.`;
  return `${name} ${version} (${license})\n\n${files.join('\n\n') || fallback}\n`;
}

export function noticesFor(builds) {
  const folders = builds
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = new Set([...new Set(folders)].map((folder) => noticeOf(resolve(root, folder))));
  return ['sysgate bundles code from these packages.\n', ...[...notices].sort()].join(`\n${'-'.repeat(80)}\n`);
}
