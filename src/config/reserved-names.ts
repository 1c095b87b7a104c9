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
