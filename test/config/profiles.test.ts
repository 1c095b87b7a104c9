import { expect, test } from 'vitest';
import { faults, sound } from './helpers.ts';

test('a profile has only what it names', () => {
  const { profiles } = sound('spec:\n  profiles:\n    bare:\n');
  expect(profiles.bare).toMatchObject({ name: 'bare', groups: [], capabilities: [], network: false, write: [] });
});

test('sizes, capabilities and paths are read as people write them', () => {
  const written = { memoryMax: '1.5 GiB', capabilities: ['net_admin'], write: ['out/', '~/a/'], hide: '~' };
  const { profiles, file } = sound({ profiles: { p: written } });
  expect(profiles.p).toMatchObject({
    memoryMax: 1.5 * 1024 ** 3,
    capabilities: ['CAP_NET_ADMIN'],
    write: [file.replace(/[^/]*$/, 'out'), '~/a'],
    hide: ['~'],
  });
});

test.each([
  [{ profiles: { db: {} }, tools: [{ name: 'T', command: 'true', profile: 'bd' }] }, 'there is no profile "bd"'],
  [{ resources: [{ uri: 'a://b', command: 'true', profile: 'constructor' }] }, 'Define it under "profiles:"'],
  [{ builtins: { shell: { profile: 'jail' } } }, 'there is no profile "jail"'],
  [{ builtins: { sudo: { profile: 'jail' } } }, 'unknown key "profile"'],
  [{ profiles: { p: { capabilities: ['CAP_NET_ADMN'] } } }, 'CAP_NET_ADMIN'],
  [{ profiles: { p: { memoryMax: 512 } } }, 'write at least 16M'],
  [{ profiles: { p: { memoryMax: 'lots' } } }, 'write a size such as 512M'],
  [{ profiles: { p: { user: 'a\nExecStart=b' } } }, 'give the name of an account'],
  [{ profiles: { p: { write: ['/a\nUser=root'] } } }, 'no control characters'],
  [{ profiles: { '../p': {} } }, 'start with a letter'],
])('%j is refused', (spec, message) => {
  expect(faults(spec)).toEqual([expect.stringContaining(message)]);
});
