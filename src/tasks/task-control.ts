import { existsSync } from 'node:fs';
import { errorResult } from '../catalog/content.ts';
import type { MoveWork, Task, TaskControl } from '../catalog/task.ts';
import { identityOf } from '../process/identity.ts';
import type { TaskRecord } from '../state/stores.ts';
import type { OwnedTask } from './owned-task.ts';

export interface KeeperTask {
  readonly record: TaskRecord;
  readonly stateDir: string;
  readonly maxKeptOutputBytes: number;
}

export interface ControlOptions {
  /** Absent where tasks are held in memory. */
  readonly keeper?: Omit<KeeperTask, 'record'> & { readonly program: string };
  /** Resolves when the keeper has finished, or this gateway stops. */
  afterKeeper(): Promise<Task | undefined>;
  /** The task has left this process's care. `unsaved` is its end, where the store does not have that. */
  onRelease(unsaved?: TaskRecord): void;
}

const SECRET_RESULT = 'The result was a secret, so it was not stored. Call the tool again.';

/** A task that starts in the gateway's care, and may move to a keeper's. */
export function controlOf(owned: OwnedTask, { keeper, afterKeeper, onRelease }: ControlOptions): TaskControl {
  return {
    setPending(message) {
      owned.update({ status: message ? 'pending' : 'running', message });
    },

    move(work: MoveWork) {
      if (!keeper || !existsSync(keeper.program)) return undefined;
      const heir = work([process.execPath, '--max-semi-space-size=1', keeper.program]);
      if (!heir) return undefined;
      owned.release();
      // Written before the keeper is sent anything, so that the record never has two writers.
      if (!owned.update({ owner: identityOf(heir.pid) ?? 'none' })) owned.abandon();
      const sent = heir.send({ ...keeper, record: owned.record } satisfies KeeperTask).then(() => onRelease());
      return { sent, finished: afterKeeper() };
    },

    finish(result, { exitCode, secret }) {
      const saved = owned.finish(
        secret ? { ...errorResult(SECRET_RESULT), isError: result.isError } : result,
        exitCode,
      );
      onRelease(secret ? { ...owned.record, result } : saved ? undefined : owned.record);
    },
  };
}
