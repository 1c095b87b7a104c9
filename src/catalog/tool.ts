import { UserError } from '../support/errors.ts';
import type { Basis, Effects } from './approval.ts';
import { checkArguments, maskSecrets } from './arguments.ts';
import type { Change } from './change.ts';
import { type ToolResult, textResult } from './content.ts';
import type { CallContext } from './context.ts';
import { advertise, type ObjectSchema } from './input-schema.ts';
import type { Job, KeptOutput } from './job.ts';
import type { Arguments, ArgumentsOf, Parameters } from './parameter.ts';

/** What a tool can know of its call, and do with it. */
export interface ToolCall {
  /** Also names the call's task and its kept output. */
  readonly id: string;
  readonly isTask: boolean;
  /** Whether the client chose to make it a task. Such a task gains no rights over a call: it waits for a turn too. */
  readonly isClientsTask: boolean;
  /** Set before a person is asked to approve the call. */
  basis?: Basis;
  /** What its job has changed, once that has ended. */
  change(): Change | undefined;
  /** Makes `job` the call's work, and gives its result. */
  follow(job: Job): Promise<ToolResult>;
  /** A place for output that is too long for the model, or nothing where none can be kept. */
  keepOutput(): KeptOutput | undefined;
  /** For a tool whose result must never reach the disk. */
  keepResultSecret(): void;
  /** For an argument that the tool has found to hold no secret. See `Parameter.recorded`. */
  disclose(argument: string): void;
}

/** Once the call is a task, `signal` aborts only when the task is cancelled or the gateway stops. */
export interface ToolContext extends CallContext {
  readonly call: ToolCall;
  /** Resolves on a person's yes to this call, which is asked for once. Throws on anything else. */
  approve(message?: string): Promise<void>;
}

export type ToolAnnotations = {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

/** A tool as `tools/list` shows it. */
export type ToolListing = {
  name: string;
  title?: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  annotations?: ToolAnnotations;
  /** Each call becomes a task at once. Not part of MCP's listing. */
  async?: boolean;
};

/** What the gateway can do with the journal that a tool keeps on each machine that it changes. */
export interface Journal {
  /** Whether this gateway can settle and undo a change with this `keptAt`. Ask before either. */
  reaches(id: string, keptAt: string): Promise<boolean>;
  /** The record of a call that has yet to end. Nothing for one that changes nothing. */
  pending(args: Arguments): Change | undefined;
  /** How a change ended on this host, or here. One that a crash left half made is put back first. */
  settle(id: string, host?: string): Promise<Change>;
  /** Takes a change back. Its arguments are `id` and, on hosts, `host`. */
  readonly undo?: Tool;
}

/** A tool from YAML and a built-in one are both this. */
export interface Tool extends ToolListing {
  readonly parameters: Parameters;
  /** How many runs may be under way at once. */
  readonly concurrency?: number;
  /** Calls of tools with the same lock take turns. */
  readonly lock?: string;
  /** Each call needs a person's yes. A function words the question, from arguments with their secrets masked. */
  readonly confirm?: true | ((args: Arguments) => string);
  /** Narrows `confirm` to the calls for which this is true. */
  confirmWhen?(args: Arguments): boolean;
  /** The profile whose rights it has. */
  readonly profile?: string;
  /** Whether that yes must come from someone other than the caller. Absent, the config's setting holds. */
  readonly secondPerson?: boolean;
  /** Never promoted to a task, however long it takes. */
  readonly staysCall?: boolean;
  /** Its job can outlive the gateway, so a task's handle is held back until the job has detached. */
  readonly detaches?: boolean;
  /** For a tool that reaches only what its caller may use anyway: roles grant it without naming it. */
  readonly comesWith?: 'any role' | 'resources' | { readonly anyOf: readonly string[] };
  /** Over HTTP, only a role that spells out its name grants it. */
  readonly needsGrantByName?: boolean;
  /** Can be called and found by search, but is not listed. */
  readonly hidden?: boolean;
  /** Set by a tool that bounds its output while reading it. The pipeline cuts any other's text. */
  readonly boundsOwnOutput?: boolean;
  /** Whether a call may change something. Absent, each may unless the tool is marked as read-only. */
  changes?(args: Arguments): boolean;
  /** The hosts that a call will reach, for a tool that runs on hosts. */
  hostsOf?(args: Arguments): readonly string[];
  /** For a tool whose schema says more than `parameters` can. It takes the place of their check. */
  checkArguments?(sent: unknown, ignored?: readonly string[]): Promise<Arguments>;
  /** Has the last word on checked arguments, before anybody is asked to approve them. */
  prepare?(args: Arguments, context: CallContext): Promise<Arguments>;
  /**
   * Runs only before a person is asked, and changes nothing. Throws the refusal that `run` is sure to give, so that
   * nobody approves in vain. The caller reads that refusal without any approval.
   */
  beforeApproval?(args: Arguments, context: CallContext): Promise<Effects | undefined>;
  /** For a tool whose `beforeApproval` a dry run shows too. */
  readonly showsEffects?: boolean;
  /** For a tool that keeps a journal of its changes. */
  readonly journal?: Journal;
  /** Gives the tool that is to take this call's place, with its rights, approval and work, and its checked arguments. */
  resolve?(args: Arguments, context: CallContext): Promise<{ tool: Tool; args: Arguments }>;
  /** The tool whose approvers answer for this one. */
  readonly approvedAs?: string;
  /** The command for an approver and the history, from arguments with their secrets masked. */
  commandLine?(args: Arguments): string;
  /** What `run` would do with these arguments. */
  preview?(args: Arguments): string;
  run(args: Arguments, context: ToolContext): Promise<ToolResult>;
}

export interface ToolDefinition<P extends Parameters>
  extends Omit<Tool, 'inputSchema' | 'parameters' | 'run' | 'preview' | 'commandLine' | 'changes' | 'beforeApproval'> {
  readonly parameters: P;
  changes?(args: ArgumentsOf<P>): boolean;
  beforeApproval?(args: ArgumentsOf<P>, context: CallContext): Promise<Effects | undefined>;
  commandLine?(args: ArgumentsOf<P>): string;
  preview?(args: ArgumentsOf<P>): string;
  run(args: ArgumentsOf<P>, context: ToolContext): Promise<ToolResult | string> | ToolResult | string;
}

/** Derives a tool's schema and its argument types from its parameters. */
export function defineTool<const P extends Parameters>(definition: ToolDefinition<P>): Tool {
  // The pipeline checks arguments against `parameters` before any of these functions sees them.
  const { run, ...rest } = definition as unknown as ToolDefinition<Parameters>;
  return {
    ...rest,
    inputSchema: advertise(definition.parameters),
    async run(args, context) {
      const result = await run(args, context);
      return typeof result === 'string' ? textResult(result) : result;
    },
  };
}

/** What a caller sent, converted and checked. A name in `ignored` that is no parameter is dropped. */
export const argumentsFor = (tool: Tool, sent: unknown, ignored?: readonly string[]): Promise<Arguments> =>
  tool.checkArguments?.(sent, ignored) ?? checkArguments(tool.name, tool.parameters, sent, ignored);

/** Without `args`, whether any call of the tool may. */
export function mayChange(tool: Tool, args?: Arguments): boolean {
  return (args && tool.changes?.(args)) ?? tool.annotations?.readOnlyHint !== true;
}

export const needsApproval = (tool: Tool, args: Arguments): boolean =>
  tool.confirm !== undefined && (tool.confirmWhen?.(args) ?? true);

/** What an approver is told beyond the command. Throws for a call that the tool would refuse, as its dry run does. */
export async function effectsOf(tool: Tool, args: Arguments, context: CallContext): Promise<Effects | undefined> {
  if (tool.beforeApproval) return tool.beforeApproval(args, context);
  tool.preview?.(args);
  return undefined;
}

/** Nothing for a tool that runs no command, or for arguments that its run will refuse. */
export function commandOf(tool: Tool, args: Arguments): string | undefined {
  try {
    return tool.commandLine?.(maskSecrets(args, tool.parameters));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export function listingOf({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
  async,
}: Tool): ToolListing {
  // An async tool answers with a handle, which cannot fit its output schema.
  return { name, title, description, inputSchema, annotations, ...(async ? { async } : { outputSchema }) };
}
