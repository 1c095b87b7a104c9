import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { defineTool } from '../../catalog/tool.ts';
import type { FilesOptions } from '../../config/types.ts';
import type { Roots } from '../../linux/files/place.ts';
import type { Finding, Toolset } from '../toolset.ts';
import { checkRequest, fileEditor } from './editor.ts';
import { parameters } from './parameters.ts';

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
  create({ options, config }) {
    const roots = rootsOf(options);
    const carryOut = fileEditor(roots, config);
    const fileEdit = defineTool({
      name: 'file_edit',
      description:
        'Read, write or edit a text file: view, create, replace text, insert, append or delete lines. ' +
        'An edit returns a diff.',
      annotations: { destructiveHint: true, openWorldHint: false },
      parameters: {
        ...parameters,
        file_path: { ...parameters.file_path, description: `A file in ${roots.join(' or ')}.` },
      },
      changes: ({ operation, dry_run }) => operation !== 'view' && !dry_run,
      beforeApproval: (request) => checkRequest(request, roots, config),
      run: carryOut,
    });
    return { tools: [fileEdit] };
  },
  diagnose: ({ options }) => Promise.all(rootsOf(options).map(rootFinding)),
};
