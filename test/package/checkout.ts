import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../helpers/files.ts';

/** Copies the project's files, less what git ignores, into a new repository at `folder`. */
export function copyCheckout(folder) {
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const files = git(projectRoot, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(projectRoot, name)))) {
    cpSync(join(projectRoot, file), join(folder, file));
  }
  git(folder, 'init', '-q');
  git(folder, 'add', '.');
  const settings = ['user.name=test', 'user.email=test@example.test', 'commit.gpgsign=false'];
  git(folder, ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'Copy');
  return folder;
}
