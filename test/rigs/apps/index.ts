import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';

const PYTHON = '/usr/bin/python3';
const runs = (code) => spawnSync(PYTHON, ['-c', code]).status === 0;
const hasGtk = (version) => runs(`import gi; gi.require_version('Gtk', '${version}')`);

export const TOOLKITS = ['gtk3', 'gtk4', 'qt'];

export const formNeeds = {
  'python3-gi and gir1.2-gtk-3.0': hasGtk('3.0'),
  'gir1.2-gtk-4.0': hasGtk('4.0'),
  'gir1.2-adw-1': runs("import gi; gi.require_version('Adw', '1')"),
  'python3-pyqt5': runs('import PyQt5'),
};

/** The same form in each toolkit. `state()` is what the application itself reports, or nothing until it is up. */
export function formApp(toolkit) {
  // In the run's build folder, which goes when the run ends.
  const file = join(mkdtempSync(join(dirname(inject('program')), 'form-')), 'state.json');
  const script = join(import.meta.dirname, toolkit === 'qt' ? 'qt_form.py' : 'gtk_form.py');
  return {
    argv: [PYTHON, '-B', script, toolkit, file],
    title: `Form ${toolkit}`,
    state: () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined),
  };
}
