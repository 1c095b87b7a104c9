import { UNDO_TOOL } from '../../audit/history-changes.ts';
import type { Flags } from '../flags.ts';
import { callTool } from './tool.ts';

export const undo = (flags: Flags, id: string): Promise<void> =>
  callTool(flags, UNDO_TOOL, { runs: [[`--id=${id}`]], taken: [] });
