import { randomBytes } from 'node:crypto';
import { closeSync, constants, existsSync, fstatSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ApprovalAnswer, isWaitingApproval, type WaitingApproval } from '../approvals.ts';
import { namesIn, tryRename } from './folder.ts';

const MAX_FILE_BYTES = 8_000_000;

type Stage = 'draft' | 'waiting' | 'claimed' | ApprovalAnswer['verdict'] | 'taken';

/** Nothing for a file that is missing, is damaged, or is a link or anything else but a plain file. */
function readJson(path: string): Record<string, unknown> | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? JSON.parse(readFileSync(descriptor, 'utf8')) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

const textOrNothing = (value: unknown) => (typeof value === 'string' ? value : undefined);

/**
 * A request for approval, as one file in its task's folder. The end of its name is its stage. A person moves it from
 * `waiting` to `claimed`, signs a note beside it, and moves it on to a verdict. The gateway moves it from there to
 * `taken`. Of two renames that race, only one succeeds.
 */
export class RequestFile {
  private constructor(private readonly stem: string) {}

  /** The name is random, so no answer can be laid ready for it. */
  static create(folder: string, request: WaitingApproval): RequestFile {
    const file = new RequestFile(join(folder, `approval-${randomBytes(12).toString('hex')}`));
    writeFileSync(file.#path('draft'), JSON.stringify(request), { mode: 0o600, flag: 'wx' });
    file.move('draft', 'waiting');
    return file;
  }

  static waitingIn(folder: string): RequestFile | undefined {
    const name = namesIn(folder).find((entry) => /^approval-[0-9a-f]+\.waiting$/.test(entry));
    return name === undefined ? undefined : new RequestFile(join(folder, name.replace('.waiting', '')));
  }

  #path(stage: Stage | 'note'): string {
    return `${this.stem}.${stage}`;
  }

  isAt(stage: Stage): boolean {
    return existsSync(this.#path(stage));
  }

  read(stage: Stage): WaitingApproval | undefined {
    const written = readJson(this.#path(stage));
    return isWaitingApproval(written) ? written : undefined;
  }

  /** False if the file is no longer at `from`. */
  move(from: Stage, to: Stage): boolean {
    return tryRename(this.#path(from), this.#path(to));
  }

  /** False if the request no longer waits. */
  answer({ verdict, ...note }: ApprovalAnswer): boolean {
    if (!this.move('waiting', 'claimed')) return false;
    try {
      rmSync(this.#path('note'), { force: true });
      writeFileSync(this.#path('note'), JSON.stringify(note), { mode: 0o600, flag: 'wx' });
    } catch {
      // On a full disk the answer counts without its note.
    }
    return this.move('claimed', verdict);
  }

  note(): Omit<ApprovalAnswer, 'verdict'> {
    const { approver, channel, reason } = readJson(this.#path('note')) ?? {};
    return { approver: textOrNothing(approver), channel: textOrNothing(channel), reason: textOrNothing(reason) };
  }

  /** Leaves only a `taken` file, which tells whoever answered that the answer counted. */
  withdraw(): void {
    for (const stage of ['waiting', 'claimed', 'approved', 'denied', 'note'] as const) {
      rmSync(this.#path(stage), { force: true });
    }
  }
}
