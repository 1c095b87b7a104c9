import type { Runner } from '../../process/command.ts';
import { runAndCollect, succeeded } from '../../process/run-and-collect.ts';
import { UserError } from '../../support/errors.ts';
import { graphicalEnvironment, hasDisplay, NO_DISPLAY } from '../graphical-environment.ts';
import { installCommand } from '../packages.ts';
import { DIALOG_BACKENDS, describeFailure, dialogOrder, isInstalled, notifyOrder } from './backends.ts';
import { whileGuarded } from './guard.ts';
import { kdialog } from './kdialog.ts';
import { daemonReadsMarkup, installNotifySend, notificationArgv } from './notifications.ts';
import { Tally } from './tally.ts';
import { oneLine, printable } from './text.ts';
import type {
  Answer,
  BackendChoice,
  Dialog,
  DialogBackendName,
  Environment,
  Notice,
  NotifyBackendName,
} from './types.ts';
import { zenity } from './zenity.ts';

const BACKENDS = { kdialog, zenity };

/** No dialog was answered, for want of a display or of a backend that works. */
export class NoDialogError extends UserError {}

const cleaned = (dialog: Dialog): Dialog => ({
  ...dialog,
  title: oneLine(dialog.title),
  message: printable(dialog.message),
  choices: dialog.choices?.map(oneLine),
  defaultValue: dialog.defaultValue && oneLine(dialog.defaultValue),
});

/** Dialogs and notifications on the user's desktop. */
export class Dialogs {
  readonly #runner: Runner;
  readonly #dialogTally = new Tally();
  readonly #notifyTally = new Tally();

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  /** Waits for a person. The dialog closes at its timeout, and when `signal` aborts. */
  async ask(
    dialog: Dialog,
    signal: AbortSignal,
    choice: BackendChoice = 'auto',
  ): Promise<Answer & { backend: DialogBackendName }> {
    const env = await graphicalEnvironment(this.#runner, signal);
    if (!hasDisplay(env)) throw new NoDialogError(NO_DISPLAY);
    const wanted = dialogOrder(choice, env);
    const installed = wanted.filter((name) => isInstalled(name, env));
    if (installed.length === 0) {
      const fix = installCommand(choice === 'auto' ? 'zenity' : choice);
      throw new NoDialogError(`Dialogs need ${wanted.join(' or ')}, which is not installed. Fix: ${fix}`);
    }
    return whileGuarded(env, () => this.#firstAnswer(installed, cleaned(dialog), env, signal));
  }

  /** Gives the backend that delivered it. */
  async notify(notice: Notice, signal: AbortSignal, choice: BackendChoice = 'auto'): Promise<NotifyBackendName> {
    const env = await graphicalEnvironment(this.#runner, signal);
    const isMarkup = await daemonReadsMarkup(this.#runner, env, signal);
    const failures: string[] = [];
    for (const name of notifyOrder(choice, env).filter((known) => isInstalled(known, env))) {
      const argv = notificationArgv(name, notice, isMarkup);
      const output = await runAndCollect(this.#runner, { argv, env, timeoutSeconds: 15 }, signal);
      if (succeeded(output)) {
        this.#notifyTally.succeeded(name);
        return name;
      }
      signal.throwIfAborted();
      const failure = describeFailure(name, output);
      this.#notifyTally.failed(name, failure);
      failures.push(failure);
    }
    const reasons = failures.length > 0 ? failures : [`notify-send is not installed. Fix: ${installNotifySend()}`];
    throw new UserError(['The notification was not shown.', ...reasons].join('\n'));
  }

  async report(signal: AbortSignal, choice: BackendChoice) {
    const env = await graphicalEnvironment(this.#runner, signal);
    return {
      availableDialogBackends: DIALOG_BACKENDS.map((name) => ({ name, available: isInstalled(name, env) })),
      availableNotifyBackends: notifyOrder(choice, env).filter((name) => isInstalled(name, env)),
      stats: { dialog: this.#dialogTally.counts, notify: this.#notifyTally.counts },
      desktop: env.XDG_CURRENT_DESKTOP ?? null,
      display: env.WAYLAND_DISPLAY ?? env.DISPLAY ?? null,
      ...(!hasDisplay(env) && { problem: NO_DISPLAY }),
    };
  }

  async #firstAnswer(names: readonly DialogBackendName[], dialog: Dialog, env: Environment, signal: AbortSignal) {
    const failures: string[] = [];
    for (const backend of names) {
      const invocation = BACKENDS[backend].invocation(dialog);
      const request = { ...invocation, env: { ...env, ...invocation.env }, timeoutSeconds: dialog.timeoutSeconds };
      const output = await runAndCollect(this.#runner, request, signal);
      const { outcome } = output;
      if (outcome.kind === 'cancelled') return { kind: 'cancelled' as const, backend };
      if (outcome.kind === 'timedOut') return { kind: 'timeout' as const, backend };
      const answer = outcome.kind === 'exited' && BACKENDS[backend].read(dialog, outcome.code, output);
      if (answer) {
        this.#dialogTally.succeeded(backend);
        return { ...answer, backend };
      }
      const failure = describeFailure(backend, output);
      this.#dialogTally.failed(backend, failure);
      failures.push(failure);
    }
    const advice = 'Check that the desktop session is running, and that the server has its DISPLAY and XAUTHORITY.';
    throw new NoDialogError(['The dialog failed, so nobody answered it.', ...failures, advice].join('\n'));
  }
}
