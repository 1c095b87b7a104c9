import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile } from '../helpers/files.ts';
import { faults, sound } from './helpers.ts';

const stateDir = (config, env = { XDG_STATE_HOME: '/state' }) => loadConfig({ config }, env).config.stateDir;

test('each config has one state folder, however it is named, unless systemd gives one', () => {
  const file = configFile({});
  const link = join(dirname(file), 'link.yaml');
  symlinkSync(file, link);
  expect(stateDir(file)).toMatch(/^\/state\/sysgate\/sysgate-\w{12}$/);
  expect(stateDir(link)).toBe(stateDir(file));
  expect(stateDir(configFile({}))).not.toBe(stateDir(file));
  expect(stateDir(file, { STATE_DIRECTORY: '/a:/b' })).toBe('/a');
});

test('the scratch space may not reach the task records', () => {
  expect(faults({ tmpDir: 's', stateDir: 's/state' }).join()).toContain('inside the scratch space');
  expect(faults({ tmpDir: 's/tasks', stateDir: 's' }).join()).toContain('among the task records');
  expect(faults({ tmpDir: 's/scratch', stateDir: 's' })).toEqual([]);
});

test('promoteAfterSeconds may be 0', () => {
  expect(sound({ promoteAfterSeconds: 0 }).promoteAfterSeconds).toBe(0);
});
