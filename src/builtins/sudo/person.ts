import { visible } from '../../calls/approvals/wording.ts';
import type { ToolContext } from '../../catalog/tool.ts';
import type { Dialogs } from '../../linux/dialogs/index.ts';
import type { Answer, BackendChoice } from '../../linux/dialogs/types.ts';
import type { ErrorSummary } from '../../linux/privilege/failure.ts';
import { type Person, PROMPT_SECONDS, type PrivilegedCommand } from '../../linux/privilege/types.ts';
import { UserError } from '../../support/errors.ts';

const NOTICE_SECONDS = 10;

interface Options {
  readonly dialogs: Dialogs;
  readonly backend?: BackendChoice;
  readonly context: ToolContext;
  readonly approveWithoutPassword: boolean;
  /** Called with each password that is passed to the command itself, so that it can be masked in the output. */
  onNestedPassword(password: string): void;
}

/** All that the person at the desktop is told and asked about one command. */
export class DesktopPerson implements Person {
  constructor(
    private readonly request: PrivilegedCommand,
    private readonly options: Options,
  ) {}

  announce(): Promise<void> {
    return this.#notify('Privileged command', this.#description(), 'normal');
  }

  reportFailure({ message, context, suggestion }: ErrorSummary): Promise<void> {
    const lines = [`Command: ${this.request.command}`, message, ...context.slice(-2), suggestion];
    return this.#notify('Privileged command failed', lines.map(visible).join('\n'), 'critical');
  }

  password(signal: AbortSignal): Promise<Answer> {
    const { method, user } = this.request;
    const question = method === 'su' ? `Enter the password of ${user}.` : 'Enter your password for sudo.';
    return this.#ask('Authentication required', question, signal);
  }

  async nestedPassword(signal: AbortSignal): Promise<Answer> {
    const question = `The running command asks for the sudo password of ${this.request.user}, and could read it.`;
    const answer = await this.#ask('Authentication required again', question, signal);
    if (answer.kind === 'answered' && answer.value) this.options.onNestedPassword(answer.value);
    return answer;
  }

  async consent(): Promise<void> {
    if (!this.options.approveWithoutPassword) return;
    await this.options.context.approve(`This runs as ${this.request.user}, and no password will be asked.`);
  }

  #description(): string {
    const { command, user, folder, loginShell, preserveEnv } = this.request;
    const lines = [
      `Run as: ${user}${loginShell ? ', in a login shell' : ''}${preserveEnv ? ', keeping the environment' : ''}`,
      ...(folder ? [`Folder: ${folder}`] : []),
      `Command: ${command}`,
    ];
    return lines.map(visible).join('\n');
  }

  #ask(title: string, question: string, signal: AbortSignal): Promise<Answer> {
    const message = `${this.#description()}\n\n${question}`;
    const { dialogs, backend } = this.options;
    return dialogs.ask({ kind: 'password', title, message, timeoutSeconds: PROMPT_SECONDS }, signal, backend);
  }

  async #notify(title: string, message: string, urgency: 'normal' | 'critical'): Promise<void> {
    const { dialogs, backend, context } = this.options;
    try {
      await dialogs.notify({ title, message, urgency, timeoutSeconds: NOTICE_SECONDS }, context.signal, backend);
    } catch (error) {
      // A machine without notifications can still run the command.
      if (!(error instanceof UserError)) throw error;
    }
  }
}
