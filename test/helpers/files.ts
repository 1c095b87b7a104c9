import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { removeFolder } from './live-folder.ts';

export const projectRoot = join(import.meta.dirname, '../..');

/** A folder holding `files` (relative path to content), removed when the test ends. Files with `#!` are executable. */
export function tempFolder(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sysgate-test-')));
  onTestFinished(() => removeFolder(folder));
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** Writes a config (YAML text, or an object for `spec`) beside `files`, and returns its path. */
export function configFile(spec, files = {}) {
  const text = typeof spec === 'string' ? spec : JSON.stringify({ spec }, null, 2);
  return join(tempFolder({ 'sysgate.yaml': text, ...files }), 'sysgate.yaml');
}
