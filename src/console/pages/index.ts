import type { Page } from '../page.ts';
import { activityPage } from './activity.ts';
import { approvalsPage } from './approvals.ts';
import { hostsPage } from './hosts.ts';
import { tasksPage } from './tasks.ts';
import { toolsPage } from './tools.ts';

/** In the order of the menu. The console opens on the first. */
export const PAGES: readonly [Page, ...Page[]] = [approvalsPage, activityPage, tasksPage, hostsPage, toolsPage];
