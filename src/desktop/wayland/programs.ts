import { holdingDialogs } from '../../linux/dialogs/guard.ts';
import { installCommand } from '../../linux/packages.ts';
import type { Outcome, Runner } from '../../process/command.ts';
import { findProgram } from '../../process/environment.ts';
import { failureOf } from '../../process/outcome.ts';
import { runAndCollect } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { cutTo } from '../../support/quoting.ts';
import type { InputTurn } from '../screen.ts';

export const TIMEOUT_SECONDS = 10;

/** For input that must run to its end, since stopping it between a press and its release would leave the key down. */
export const UNINTERRUPTED = new AbortController().signal;

export interface Session {
  readonly env: Readonly<Record<string, string>>;
  readonly runner: Runner;
}

/** Something that cannot be done here, and why. */
export class Unsupported extends UserError {
  constructor(
    readonly reason: string,
    readonly fix?: string,
  ) {
    super(fix ? `${reason} To mend it: ${fix}` : reason);
  }
}

export const isInstalled = ({ env }: Session, program: string): boolean => Boolean(findProgram(program, env.PATH));

export function requireProgram(session: Session, program: string, purpose: string, from = program): void {
  if (isInstalled(session, program)) return;
  throw new Unsupported(`${purpose} on Wayland needs ${program}, which is not installed.`, installCommand(from));
}

export function checkOutcome(program: string, outcome: Outcome, complaint: string): void {
  const failure = failureOf(outcome, { timeoutSeconds: TIMEOUT_SECONDS });
  if (failure) throw new UserError(`${program}: ${cutTo(complaint.trim(), 500) || failure}`);
}

export const attempt = ({ env, runner }: Session, argv: readonly string[], signal: AbortSignal, stdin?: string) =>
  runAndCollect(runner, { argv, env, stdin, timeoutSeconds: TIMEOUT_SECONDS }, signal);

export async function run(session: Session, argv: readonly string[], signal: AbortSignal, stdin?: string) {
  const { outcome, stderr } = await attempt(session, argv, signal, stdin);
  checkOutcome(argv[0] ?? '', outcome, stderr);
}

/** A program takes a while to send its input, in which no dialog may open. */
export const sendInTurn = (session: Session, turn: InputTurn, send: () => Promise<void>): Promise<void> =>
  holdingDialogs(session.env, () => {
    turn.signal.throwIfAborted();
    turn.check();
    return send();
  });
