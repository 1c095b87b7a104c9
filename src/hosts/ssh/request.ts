import type { Command } from '../../process/command.ts';
import { PATH_ON_HOSTS, STANDARD_PATH } from '../../process/environment.ts';
import { encodeFields, encodeRequest, SIZE_DIGITS } from '../../process/request.ts';

/** How much of a stream's end a host keeps once a task's output has passed its cap. */
const TAIL_BYTES = 64 * 1024;

/** What a host must know to look after a command once it is a task. */
interface TaskTerms {
  /** Letters, digits and dashes, and not to be guessed. */
  readonly id: string;
  readonly maxKeptBytes: number;
  /** How long its output waits for a gateway, after its deadline. */
  readonly retentionSeconds: number;
  /** Masked on the host. */
  readonly secrets: readonly string[];
  /** Binary stdout is left as it is. */
  readonly isText: boolean;
}

/** A request for the launcher, but for its first letter. */
export interface Request {
  readonly kind: 'command' | 'call';
  readonly bytes: Buffer;
  readonly timeoutSeconds: number;
}

const NO_TASK: TaskTerms = { id: '', maxKeptBytes: 0, retentionSeconds: 0, secrets: [], isText: false };

function encodeTerms(timeoutSeconds: number, terms: TaskTerms): Buffer {
  const { id, maxKeptBytes, retentionSeconds, secrets, isText } = terms;
  const numbers = [
    timeoutSeconds * 100,
    maxKeptBytes / 1024,
    TAIL_BYTES,
    timeoutSeconds + retentionSeconds,
    Number(isText),
  ];
  const longestFirst = [...secrets].sort((a, b) => Buffer.byteLength(b) - Buffer.byteLength(a));
  return encodeFields([id, ...numbers.map((number) => String(Math.ceil(number))), ...longestFirst]);
}

/** Each block starts with its size. With the sizes side by side, the launcher takes both blocks in one read. */
const sizesFirst = (...blocks: Buffer[]): Buffer =>
  Buffer.concat([
    ...blocks.map((block) => block.subarray(0, SIZE_DIGITS)),
    ...blocks.map((block) => block.subarray(SIZE_DIGITS)),
  ]);

export const forHosts = (command: Command): Command =>
  command.env.PATH === STANDARD_PATH ? { ...command, env: { ...command.env, PATH: PATH_ON_HOSTS } } : command;

export function commandRequest(command: Command, mergeOutput: boolean, terms = NO_TASK): Request {
  const { timeoutSeconds } = command;
  const bytes = sizesFirst(encodeTerms(timeoutSeconds, terms), encodeRequest(forHosts(command), mergeOutput));
  return { kind: 'command', bytes, timeoutSeconds };
}

/** A call of one of the launcher's own functions. */
export function callRequest(words: readonly string[], timeoutSeconds: number): Request {
  return {
    kind: 'call',
    bytes: sizesFirst(encodeTerms(timeoutSeconds, NO_TASK), encodeFields(words)),
    timeoutSeconds,
  };
}

/** Has the launcher wait for news of these tasks. */
export const watchRequest = (ids: readonly string[]): Buffer =>
  Buffer.concat([Buffer.from('w'), callRequest(ids, 0).bytes]);
