import type { Config } from '../../config/types.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import type { OwnFiles, Use } from '../../linux/files/own/list.ts';
import { closureOf, type PrivacyFacts } from '../../linux/files/private-files.ts';
import { accessUnder } from '../../linux/files/profile-paths.ts';

export function refuseIfClosed(path: string, roots: readonly string[], facts?: PrivacyFacts): void {
  const closure = closureOf(path, roots, facts);
  if (!closure) return;
  throw new FileRefusal(`${closure.reason}. To open it, a person must add ${closure.entry} to builtins.files.roots`);
}

/** Which files in its roots file_edit refuses. It starts no program for a sandbox to hold, so it keeps to its profile itself. */
export function guardFor(use: Use, own: OwnFiles, { builtins, profiles, tmpDir }: Config): (path: string) => void {
  const profile = profiles[builtins.files?.profile ?? 'default'];
  const roots = (builtins.files?.options.roots ?? []).map((root) => own.realPathOf(root));
  return (path) => {
    own.guard(use)(path);
    const access = profile ? accessUnder(profile, tmpDir)(path) : 'write';
    if (access === 'hidden') throw new FileRefusal(`the profile "${profile?.name}" closes it with "hide"`);
    if (use === 'write' && access === 'read') {
      throw new FileRefusal(`the profile "${profile?.name}" does not have it in "write"`);
    }
    refuseIfClosed(path, roots);
  };
}
