// Readies a checkout, doing only what is missing. Prints on stderr alone: stdout may be about to carry MCP.
//   (no argument)  install the locked packages
//   build          install them, and bundle
//   prepare        npm's hook: bundle, installing only if npm left the build's packages out
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root } from './project.js';
import { isCurrent } from './stamp.js';

const mode = process.argv[2];
const has = (folder) => existsSync(join(root, folder, 'package.json'));

function run(what, command, args) {
  process.stderr.write(`${what}...\n`);
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  process.stderr.write(`${what} failed${error ? `: ${error.message}` : '.'}\n`);
  process.exit(1);
}

/**
 * For `npm install -g GIT_URL`, npm prepares a temporary clone with an install that is global by mistake. That links
 * the package's final folder to the clone, which npm then deletes. Puts the empty folder back.
 */
function undoLinkToClone() {
  const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;
  if (!preparingClone || !prefix) return;
  const folder = join(prefix, 'lib/node_modules', readJson('package.json').name);
  const isLink = existsSync(folder) && lstatSync(folder).isSymbolicLink();
  if (!isLink || realpathSync(folder) !== realpathSync(root)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

const matchesLock = () =>
  Object.entries(readJson('package-lock.json').packages)
    .filter(([folder, { optional }]) => folder !== '' && !optional)
    .every(([folder, { version }]) => has(folder) && readJson(`${folder}/package.json`).version === version);

// The npm that runs this script hands down its settings, such as --global, --omit=dev and --dry-run.
const INSTALL = [
  ...['install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund', '--include=dev', '--include=optional'],
  ...['--global=false', '--location=project', '--dry-run=false', `--prefix=${root}`],
];

if (mode === 'prepare') undoLinkToClone();
if (!(mode === 'prepare' ? has('node_modules/esbuild') : matchesLock())) run('Installing packages', 'npm', INSTALL);
if (mode && !isCurrent(join(root, 'dist'))) run('Building', process.execPath, [join(root, 'scripts/build.js')]);
