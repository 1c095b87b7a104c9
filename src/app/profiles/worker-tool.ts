import type { Gateway } from '../../calls/gateway.ts';
import type { CallContext } from '../../catalog/context.ts';
import type { Parameters, Scalar } from '../../catalog/parameter.ts';
import type { Tool } from '../../catalog/tool.ts';
import { WorkerJob } from '../../hosts/profile/job.ts';
import type { WorkerLink } from '../../hosts/profile/link.ts';
import type { Named, Question, RunRequest } from '../../hosts/profile/wire.ts';
import { followJob } from '../../hosts/run.ts';
import { fingerprints } from '../../masking/fingerprints.ts';

interface WorkerToolOptions {
  readonly link: WorkerLink;
  readonly digest: string;
  readonly envVars: readonly string[];
  /** Reads the tool's `secrets`, which the worker's own user cannot. */
  readonly secrets: () => Record<string, string>;
  /** Whether it searches, cuts or edits text, and so must find the secrets in it first. */
  readonly masks: boolean;
  /** The names of the parameters that name files. */
  readonly paths: readonly string[];
  /** Only for the scratch tools, which copy resources. */
  readonly gateway?: () => Gateway;
}

/** These variables describe the gateway's account. A worker runs as another user, so they are not passed on. */
const OF_THE_ACCOUNT = ['HOME', 'USER', 'LOGNAME', 'SHELL', 'PATH'];

export const passableVariables = (names: readonly string[], values: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    names.flatMap((name) =>
      typeof values[name] !== 'string' || OF_THE_ACCOUNT.includes(name) ? [] : [[name, values[name]]],
    ),
  );

/** A path is checked by the worker, which may see files that the gateway cannot. */
function checkedInWorker(parameters: Parameters, paths: readonly string[], link: WorkerLink, named: Named): Parameters {
  const entries = Object.entries(parameters).map(([name, parameter]) => {
    const check = (value: Scalar) => link.ask<Scalar>({ op: 'check', ...named, parameter: name, value });
    return [name, paths.includes(name) && parameter.check ? { ...parameter, check } : parameter];
  });
  return Object.fromEntries(entries);
}

async function answerWith(gateway: Gateway, { uri }: Question, context: CallContext): Promise<unknown> {
  if (uri !== undefined) return gateway.readResource(uri, context);
  const uris: string[] = [];
  for await (const resource of gateway.eachResource(context)) uris.push(resource.uri);
  return uris;
}

/** `tool` as the gateway has it under an install: the same to a client, but run by a worker. */
export function workerTool(tool: Tool, options: WorkerToolOptions, isUndo?: true): Tool {
  const { link, digest, envVars, secrets, masks, paths, gateway } = options;
  const { journal } = tool;
  const named = { name: tool.name, digest, isUndo };
  const passed = () => ({
    variables: passableVariables(envVars, process.env),
    secrets: secrets(),
    fingerprints: masks ? fingerprints() : undefined,
  });
  return {
    ...tool,
    profile: link.address.profile,
    detaches: true,
    beforeApproval: (args, { caller, signal }) =>
      link.ask({ op: 'beforeApproval', ...named, ...passed(), args, caller }, signal),
    parameters: checkedInWorker(tool.parameters, paths, link, named),
    journal: journal && {
      ...journal,
      settle: (id) => link.ask({ op: 'settle', ...named, ...passed(), id }),
      undo: journal.undo && workerTool(journal.undo, options, true),
    },
    run(args, context) {
      const { call, caller } = context;
      const { id, isTask, isClientsTask, basis } = call;
      const request: RunRequest = { op: 'run', ...named, ...passed(), id, args, caller, basis, isTask, isClientsTask };
      const answer = gateway && ((question: Question) => answerWith(gateway(), question, context));
      return followJob(new WorkerJob({ link, request, keepOutput: () => call.keepOutput(), answer }), context);
    },
  };
}
