import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { changingTool, describeTool } from '../../changes/tool.ts';
import type { FilesOptions } from '../../config/types.ts';
import type { Roots } from '../../linux/files/place.ts';
import { type Finding, JUDGED_ON_HOSTS, type Toolset } from '../toolset.ts';
import { fileEditor } from './editor.ts';
import { isEdit, parameters } from './parameters.ts';

const rootsOf = ({ roots: [first = homedir(), ...others] }: FilesOptions): Roots => [first, ...others];

async function rootFinding(root: string): Promise<Finding> {
  const allows = (mode: number) =>
    access(root, mode).then(
      () => true,
      () => false,
    );
  const stats = await stat(root).catch(() => undefined);
  if (stats?.isFile()) return { status: 'ok', message: `${root} is a single file.` };
  if (!stats?.isDirectory() || !(await allows(constants.X_OK))) {
    const fix = 'create the folder, or take it out of builtins.files.roots';
    return { status: 'missing', message: `${root} is not a folder that the gateway can enter.`, fix };
  }
  if (await allows(constants.W_OK)) return { status: 'ok', message: `Files in ${root} can be viewed and edited.` };
  const fix = "give the gateway's user write permission on the folder";
  return { status: 'optional', message: `Files directly in ${root} can be viewed, but not edited.`, fix };
}

export const toolset: Toolset<FilesOptions> = {
  create(context) {
    const { options, config } = context;
    const entry = config.builtins.files;
    if (!entry) return { tools: [] };
    const roots = rootsOf(options);
    const fileEdit = describeTool({
      name: 'file_edit',
      description:
        'Read, write or edit a text file: view, create, replace text, insert, append or delete lines. ' +
        'An edit returns a diff.',
      annotations: { destructiveHint: true, openWorldHint: false },
      parameters: {
        ...parameters,
        file_path: { ...parameters.file_path, description: `A file in ${roots.join(' or ')}.` },
      },
      changes: isEdit,
    });
    const tool = changingTool(fileEdit, fileEditor({ roots, entry, config }), context);
    return { tools: tool ? [tool] : [] };
  },
  diagnose: async ({ options, config }) =>
    config.builtins.files?.hosts ? [JUDGED_ON_HOSTS] : Promise.all(rootsOf(options).map(rootFinding)),
};
