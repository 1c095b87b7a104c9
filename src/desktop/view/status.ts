import { UserError } from '../../support/errors.ts';
import type { Application } from '../atspi/types.ts';
import type { Connection } from '../types.ts';
import { orRefusal } from './absent.ts';
import { describeArea, describeWindow, joinLines, listOf, quote } from './format.ts';

const MAX_LISTED = 100;

function section<T>(title: string, items: readonly T[] | UserError, describe: (item: T) => string): string {
  if (items instanceof UserError) return `${title}: unavailable. ${items.message}`;
  return items.length > 0 ? `${title}:\n${listOf(items, MAX_LISTED, describe)}` : `${title}: none`;
}

const describeApplication = ({ name, responsive }: Application) =>
  responsive ? quote(name) : `${quote(name)} (not responding)`;

/** What this desktop has and can do. A part that fails says why, and leaves the others. */
export async function status({ screen, accessibility }: Connection, signal: AbortSignal): Promise<string> {
  const [limitations, monitors, windows, apps] = await Promise.all([
    orRefusal(screen.limitations(signal)),
    orRefusal(screen.monitors(signal)),
    orRefusal(screen.windows(signal)),
    orRefusal(accessibility.applications(signal)),
  ]);
  return joinLines(
    `Display: ${screen.kind === 'x11' ? 'X11' : 'Wayland'}`,
    section('Limits on input, screenshots, windows and the clipboard', limitations, String),
    section('Monitors', monitors, (monitor) => `${quote(monitor.name)} ${describeArea(monitor)}`),
    section('Windows', windows, describeWindow),
    section('Accessible applications', apps, describeApplication),
  );
}
