import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { projectRoot } from '../helpers/files.ts';
import { copyCheckout } from '../package/checkout.ts';

const read = (name) => readFileSync(join(projectRoot, 'docs', name), 'utf8');

export const page = read('deployment.md') + read('service-by-hand.md');

/** The code blocks under one of the page's headings. */
export function blocks(heading, language = 'sh') {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? '';
  const found = [...section.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms'))];
  if (found.length === 0) throw new Error(`The page has no ${language} block under "${heading}".`);
  return found.map(([, code]) => code).join('');
}

/** Follows "Pack" in a copy of the checkout, outside the container, which has no network. */
export function pack() {
  const clone = copyCheckout(mkdtempSync(join(tmpdir(), 'sysgate-clone-')));
  try {
    symlinkSync(join(projectRoot, 'node_modules'), join(clone, 'node_modules'));
    execFileSync('bash', ['-ec', blocks('Pack')], { cwd: clone, stdio: 'pipe' });
    const name = readdirSync(clone).find((file) => file.endsWith('.tgz'));
    return { name, bytes: readFileSync(join(clone, name)) };
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}
