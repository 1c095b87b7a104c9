import type { Findings } from '../findings.ts';
import type { Word } from '../word.ts';
import { getopt, names } from './getopt.ts';

const TAKE_A_VALUE = names('C f T X directory file exclude exclude-from files-from transform');

/** After `-C /srv/sites`, tar joins each name to that folder. Packing the folder itself does no harm. */
export function guardTarMembers(findings: Findings, args: readonly Word[]): void {
  const at = args.findIndex(({ text }) => /^(-C|--directory)/.test(text));
  if (at < 0) return;
  const { given, operands } = getopt(args.slice(at), TAKE_A_VALUE, true);
  const isRoot = /^(-C|--directory=)?\/$/.test(given[0]?.value?.text ?? '');
  if (!isRoot) findings.usesPaths(operands, 'here', true);
}
