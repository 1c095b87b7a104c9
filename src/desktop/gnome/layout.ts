import { type LayoutNames, US } from '../portal/layout.ts';
import { attempt, type Session } from '../wayland/programs.ts';

/** The entries of a setting such as `sources [('xkb', 'de+nodeadkeys'), ('ibus', 'anthy')]`. */
function sourcesIn(settings: string, key: string): string[] {
  const line = settings.split('\n').find((setting) => setting.includes(` ${key} `)) ?? '';
  return line.match(/\('\w+', '[^']*'\)/g) ?? [];
}

/** The input source that was used last. An input method has no layout of its own here, and is taken for US keys. */
export async function gnomeLayout(session: Session, signal: AbortSignal): Promise<LayoutNames> {
  const argv = ['gsettings', 'list-recursively', 'org.gnome.desktop.input-sources'];
  const { stdout } = await attempt(session, argv, signal);
  const sources = sourcesIn(stdout, 'sources');
  const current = sourcesIn(stdout, 'mru-sources').find((source) => sources.includes(source)) ?? sources[0];
  const [, layout = US, variant] = /'xkb', '([^'+]+)(?:\+([^']+))?'/.exec(current ?? '') ?? [];
  const name = variant ? `${layout}(${variant})` : layout;
  return { searched: name, active: name };
}
