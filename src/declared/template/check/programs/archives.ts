// An archiver joins each name to a folder: the one where the command works or, for tar, that of -C.

import type { Shell } from '../shell.ts';
import type { Word } from '../word.ts';
import { getopt, names } from './getopt.ts';

const TAR_VALUES = names(
  'C f g N T X directory file exclude exclude-from files-from listed-incremental newer transform',
);
const ZIP_VALUES = names('b n O P t temp-path suffixes output-file password from-date');

/** In `tar czf out.tgz site`, the options have no dash, and their values follow in order. */
function withoutDashlessOptions(args: readonly Word[]): readonly Word[] {
  const letters = args[0]?.text ?? '';
  if (!/^[a-zA-Z]+$/.test(letters)) return args;
  return args.slice(1 + [...letters].filter((letter) => TAR_VALUES.includes(letter)).length);
}

function joinedByTar(args: readonly Word[], isInFolder: boolean): readonly Word[] {
  const at = args.findIndex(({ text }) => /^(-C|--directory)/.test(text));
  if (at < 0) return isInFolder ? getopt(withoutDashlessOptions(args), TAR_VALUES, true).operands : [];
  const { given, operands } = getopt(args.slice(at), TAR_VALUES, true);
  const isRoot = /^(-C|--directory=)?\/$/.test(given[0]?.value?.text ?? '');
  return [...joinedByTar(args.slice(0, at), isInFolder), ...(isRoot ? [] : operands)];
}

/** Packing the folder itself does no harm, so the names are held to the rules for reading. */
export function guardArchiveMembers({ findings, workingFolder }: Shell, program: string, args: readonly Word[]): void {
  const isInFolder = workingFolder === 'here';
  if (program === 'tar') findings.usesPaths(joinedByTar(args, isInFolder), 'here', true);
  // zip's first operand is the archive.
  if (program === 'zip' && isInFolder)
    findings.usesPaths(getopt(args, ZIP_VALUES, true).operands.slice(1), 'here', true);
}
