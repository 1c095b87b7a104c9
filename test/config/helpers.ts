import { expect } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile } from '../helpers/files.ts';

export const load = (spec, files = {}) => loadConfig({ config: configFile(spec, files) }, {});

/** The config of a file that must load with nothing to report. */
export function sound(spec, files = {}) {
  const { config, diagnostics } = load(spec, files);
  expect(diagnostics).toEqual([]);
  return config;
}

/** Each diagnostic as `line:column message`. */
export const faults = (spec, files = {}) =>
  load(spec, files).diagnostics.map(({ place, message }) =>
    place ? `${place.line}:${place.column} ${message}` : message,
  );

/** A file with one tool, "T". The given lines start at line 4, column 7. */
export const toolFile = (...lines) =>
  `spec:\n  tools:\n    - name: T\n${lines.map((line) => `      ${line}\n`).join('')}`;
