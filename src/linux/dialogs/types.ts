import type { Collected } from '../../process/run-and-collect.ts';

export type Environment = Readonly<Record<string, string>>;
export type DialogBackendName = 'kdialog' | 'zenity';
export type NotifyBackendName = DialogBackendName | 'notify-send';
export type BackendChoice = DialogBackendName | 'auto';

/** All text is plain, and is shown literally. */
interface Wording {
  readonly title: string;
  readonly message: string;
  readonly timeoutSeconds: number;
}

/** `approval` is a confirmation whose default is No, and whose lines are never wrapped. */
type DialogKind = 'confirmation' | 'approval' | 'choice' | 'multi_check' | 'input' | 'alert' | 'password';

export interface Dialog extends Wording {
  readonly kind: DialogKind;
  readonly choices?: readonly string[];
  readonly defaultValue?: string;
}

/** `value` is the text typed, "yes" or "no", or the chosen indices, one a line. */
export type Answer = { kind: 'answered'; value: string } | { kind: 'cancelled' } | { kind: 'timeout' };

export interface Notice extends Wording {
  readonly urgency: 'low' | 'normal' | 'critical';
}

interface Invocation {
  readonly argv: readonly string[];
  readonly env?: Environment;
  readonly stdin?: string;
}

export interface DialogBackend {
  invocation(dialog: Dialog): Invocation;
  /** Gives nothing when the program failed, as opposed to a person closing it. */
  read(dialog: Dialog, code: number, output: Collected): Answer | undefined;
}
