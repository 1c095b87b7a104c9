import type { Tool } from '../../catalog/tool.ts';
import type { Desktop } from '../../desktop/index.ts';
import { appTools } from './act-apps.ts';
import { fillTool } from './act-fill.ts';
import { inputTools } from './act-input.ts';

export const actTools = (desktop: Desktop): Tool[] => [...inputTools(desktop), fillTool(desktop), ...appTools(desktop)];
