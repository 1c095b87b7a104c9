import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SessionBus } from '../portal/bus.ts';
import { type LayoutNames, US } from '../portal/layout.ts';
import type { Session } from '../wayland/programs.ts';

/** KWin offers it only while there are several layouts. */
const LAYOUTS = { destination: 'org.kde.keyboard', path: '/Layouts', interface: 'org.kde.KeyboardLayouts' };

/** KDE's portal looks for a key in the first layout, whichever is active. */
export async function kdeLayout({ env }: Session, bus: SessionBus): Promise<LayoutNames> {
  const folder = env.XDG_CONFIG_HOME ?? join(env.HOME ?? homedir(), '.config');
  const settings = await readFile(join(folder, 'kxkbrc'), 'utf8').catch(() => '');
  const listOf = (key: string) => new RegExp(`^${key}=(.+)`, 'm').exec(settings)?.[1]?.split(',') ?? [];
  const variants = listOf('VariantList');
  const names = listOf('LayoutList').map((name, index) => (variants[index] ? `${name}(${variants[index]})` : name));
  const [index] = names.length > 1 ? await bus.call<[number]>(LAYOUTS, 'getLayout') : [0];
  return { searched: names[0] ?? US, active: names[index] ?? US };
}
