import { type About, DEFAULT_VERIFY_SECONDS, type FollowUps, mentionsReload } from '../../changes/maker.ts';
import type { Site } from '../../changes/site.ts';
import type { FilesOptions } from '../../config/types.ts';
import { cleanEnvironment } from '../../process/environment.ts';
import { digestOf } from '../../support/digest.ts';

const STEPS = ['check', 'apply', 'verify'] as const;
const STEP_SECONDS = 120;

/** The commands of the root that holds an edited file. `args` has the real path as `file`, and that root as `root`. */
export function followUpsOf(
  options: FilesOptions,
  { args, caller }: Pick<About, 'args' | 'caller'>,
  site: Site,
): FollowUps {
  const root = options.followedRoots?.find(({ path }) => path === args.root);
  const shown = STEPS.flatMap((step) => (root?.[step] ? { step, command: root[step].trim() } : []));
  const env = { ...cleanEnvironment(), SYSGATE_FILE: String(args.file), SYSGATE_CALLER: caller };
  const commands = shown.map(({ step, command }) => {
    const argv = ['bash', '--norc', '--noprofile', '-e', '-o', 'pipefail', '-c', command];
    return [step, site.confine({ argv, env, cwd: '/', timeoutSeconds: STEP_SECONDS })];
  });
  return {
    ...Object.fromEntries(commands),
    shown,
    reloads: mentionsReload(root?.apply),
    stepSeconds: STEP_SECONDS,
    verifySeconds: root?.verify ? (root.verifySeconds ?? DEFAULT_VERIFY_SECONDS) : undefined,
    // A root's check sees all of its files. Other files share 4,096 locks, so that those do not pile up.
    lock: root ? `root-${digestOf(root.path).slice(0, 12)}` : `file-${digestOf(args.file).slice(0, 3)}`,
  };
}
