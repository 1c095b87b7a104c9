// What each folder of src/ may import. `npm run lint` enforces it.
//
// An entry is a folder or a file of src/, or a package. Every folder may import itself, support/, masking/, and any
// package that no entry names.
const CONFIG_TYPES = ['config/types.ts', 'config/limits.ts'];
/** What is stored, without any store. Only app/ chooses stores. */
const STORED_TYPES = ['state/task.ts', 'state/approvals.ts'];
const STORE_INTERFACES = [...STORED_TYPES, 'state/stores.ts', 'state/watching.ts', 'state/surplus.ts'];
/** How the outcomes of a run on hosts are named and counted. */
const HOST_WORDING = ['hosts/entries.ts', 'hosts/fold.ts'];

const BELOW_APP = {
  declared: [...CONFIG_TYPES, 'catalog', 'changes', 'hosts', 'linux', 'output', 'process'],
  builtins: [...CONFIG_TYPES, 'calls', 'catalog', 'changes', 'desktop', 'hosts', 'linux', 'output', 'process'],
  upstream: [...CONFIG_TYPES, 'catalog', 'hosts', 'linux', 'output', 'process', '@modelcontextprotocol/client'],
  server: [...CONFIG_TYPES, ...STORED_TYPES, 'audit', 'calls', 'catalog', '@modelcontextprotocol', 'express'],
  console: [...CONFIG_TYPES, ...STORED_TYPES, ...HOST_WORDING, 'audit', 'calls', 'catalog', 'express'],
  calls: [...CONFIG_TYPES, ...STORE_INTERFACES, 'audit', 'catalog', 'linux', 'process'],
  changes: [...CONFIG_TYPES, 'catalog', 'hosts', 'linux', 'output', 'process'],
  catalog: [],
  audit: [...STORED_TYPES, 'catalog', 'process'],
  state: [...CONFIG_TYPES, 'audit', 'catalog', 'process'],
  hosts: [...CONFIG_TYPES, ...STORE_INTERFACES, 'catalog', 'linux', 'output', 'process'],
  output: ['catalog', 'process'],
  install: ['config', 'linux', 'process'],
  config: [],
  desktop: ['linux', 'process'],
  linux: ['process'],
  process: ['node:child_process'],
  masking: [],
  support: [],
};

export const MAY_IMPORT = {
  cli: [
    'app',
    ...Object.keys(BELOW_APP).filter((name) => name !== 'state'),
    ...STORED_TYPES,
    '@modelcontextprotocol/client',
  ],
  app: Object.keys(BELOW_APP),
  ...BELOW_APP,
};
