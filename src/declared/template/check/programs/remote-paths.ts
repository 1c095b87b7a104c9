// Programs that copy to and from `host:path`. Older releases, such as rsync before 3.2.4, give the path to the remote
// shell as it is. The check cannot know the release, so each call refuses the values that a shell would run.

import { GAP } from '../../words.ts';
import type { Findings } from '../findings.ts';
import type { Word } from '../word.ts';
import { getopt, has, names } from './getopt.ts';

/** With these, rsync sends its paths through its own protocol. */
const NO_SHELL = names('s protect-args secluded-args');

export function guardRemotePaths(findings: Findings, program: string, args: readonly Word[]): void {
  if (!/^(rsync|scp|rcp)$/.test(program)) return;
  const options = getopt(args, names('e f B M T'), true);
  if (program === 'rsync' && has(options, NO_SHELL)) return;
  for (const operand of options.operands) {
    // A path is remote if a colon comes before its first slash. A value there can bring that colon itself.
    const [start = ''] = operand.text.split('/');
    if (start.includes(':')) findings.guard('remotePath', [operand]);
    else if (start.includes(GAP)) findings.guard('hostAndPath', [operand]);
  }
}
