// Reports each import in src/, or in the folder named by the first argument, that import-rules.js does not allow.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAY_IMPORT } from './import-rules.js';
import { root } from './project.js';

const IMPORT = /(?:\bfrom |\bimport\(|^import )'([^']+)'/gm;

const source = process.argv[2] ?? join(root, 'src');
const restricted = [...Object.keys(MAY_IMPORT), ...Object.values(MAY_IMPORT).flat()];
const isWithin = (target, entries) => entries.some((entry) => `${target}/`.startsWith(`${entry}/`));

function faultsIn(file) {
  const [folder] = file.split('/');
  if (!MAY_IMPORT[folder]) return [`src/${folder}/ is not in scripts/import-rules.js; add it there.`];
  const allowed = [folder, 'support', 'masking', ...MAY_IMPORT[folder]];
  return [...readFileSync(join(source, file), 'utf8').matchAll(IMPORT)]
    .map(([, specifier]) => (specifier.startsWith('.') ? join(dirname(file), specifier) : specifier))
    .filter((target) => isWithin(target, restricted) && !isWithin(target, allowed))
    .map((target) => `src/${file} may not import ${target}; see scripts/import-rules.js.`);
}

const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.ts'));
const faults = new Set(files.flatMap(faultsIn));
for (const fault of faults) console.error(fault);
process.exitCode = faults.size > 0 ? 1 : 0;
