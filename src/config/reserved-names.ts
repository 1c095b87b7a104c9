import { errorAt } from './diagnostics.ts';
import type { Diagnostic, Origin } from './types.ts';

const ALWAYS = [
  'ListResources',
  'GetResource',
  'SearchResources',
  'ListPendingTasks',
  'TaskStatus',
  'CancelTask',
  'ReadOutput',
  'linux_system_tool_search',
  'linux_system_tool_call',
];

const WITH_SCRATCH_SPACE = [
  'CreateFile',
  'ReadFile',
  'DeleteFile',
  'ReplaceInFile',
  'ListDirectory',
  'CreateDirectory',
  'RemoveDirectory',
  'CopyResourceToFile',
  'CopyResourceTree',
];

/** The names that built-in tools take under these settings. */
export function reservedToolNames({ tmpDir }: { readonly tmpDir?: string }): ReadonlySet<string> {
  return new Set(tmpDir ? [...ALWAYS, ...WITH_SCRATCH_SPACE] : ALWAYS);
}

/** An error for each entry that takes a built-in's name. */
export function reservedNameErrors(
  kind: 'tool' | 'prompt',
  entries: readonly { readonly name: string; readonly origin: Origin }[],
  reserved: ReadonlySet<string>,
): Diagnostic[] {
  return entries
    .filter(({ name }) => reserved.has(name))
    .map(({ name, origin }) =>
      errorAt(origin.locate(['name']), `"${name}" is the name of a built-in ${kind}; rename yours`),
    );
}
