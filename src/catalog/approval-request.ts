// A request for approval is plain data. Stores keep it as JSON, and an answer is bound to the whole of it. Only what
// shows it to a person makes text of it: wording.ts, and the console.
import type { Effects } from './approval.ts';
import { maskSecrets } from './arguments.ts';
import type { Caller } from './context.ts';
import type { Arguments, Value } from './parameter.ts';
import { commandOf, type Tool } from './tool.ts';

export interface RequestArgument {
  readonly name: string;
  /** Absent for a secret. */
  readonly value?: Value;
  /** An approver sees it, but no record or notification may hold it. */
  readonly isPrivate?: boolean;
}

/** It holds no secret. Its texts are as the caller or the tool gave them: whoever shows them makes them safe. */
export interface ApprovalRequest extends Effects {
  /** The tool whose approvers answer. */
  readonly tool: string;
  /** The tool that was called, where that is another, as for an undo. */
  readonly calledAs?: string;
  readonly caller: string;
  /** Exactly what the tool will run with. */
  readonly arguments: readonly RequestArgument[];
  readonly command?: string;
  readonly profile?: string;
  /** Every host that the call will reach. Absent for this machine. */
  readonly hosts?: readonly string[];
  /** The tool's own words. */
  readonly message?: string;
}

function argumentsOf({ parameters }: Tool, args: Arguments): RequestArgument[] {
  return Object.entries(args)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      const { secret, recorded } = parameters[name] ?? {};
      if (secret) return { name };
      return recorded ? { name, value, isPrivate: true } : { name, value };
    });
}

/** `message` takes the place of the tool's `confirm` template. */
export function requestFor(tool: Tool, args: Arguments, caller: Caller, message?: string): ApprovalRequest {
  const { name, approvedAs = name, confirm, parameters, profile } = tool;
  return {
    tool: approvedAs,
    ...(name !== approvedAs && { calledAs: name }),
    caller: caller.name,
    arguments: argumentsOf(tool, args),
    command: commandOf(tool, args),
    profile,
    hosts: tool.hostsOf?.(args),
    message: message ?? (typeof confirm === 'function' ? confirm(maskSecrets(args, parameters)) : undefined),
  };
}

const isText = (value: unknown) => typeof value === 'string';

const isListOf = (list: unknown, isItem: (item: Record<string, unknown>) => boolean) =>
  Array.isArray(list) && list.every((item) => item !== null && isItem(item));

/** For what is read from a store, which the server's user may have written anything in. */
export function isRequest(data: unknown): data is ApprovalRequest {
  const { tool, calledAs = '', caller, command = '', profile = '', message = '', ...lists } = Object(data);
  const { arguments: args, hosts = [], previews = [], followUps = [] } = lists;
  return (
    [tool, calledAs, caller, command, profile, message].every(isText) &&
    isListOf(args, ({ name }) => isText(name)) &&
    isListOf(hosts, isText) &&
    isListOf(previews, (preview) => isText(preview.text) && isListOf(preview.hosts ?? [], isText)) &&
    isListOf(followUps, (followUp) => isText(followUp.step) && isText(followUp.command))
  );
}
