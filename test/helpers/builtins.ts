import { coreTools } from '../../src/app/catalog.ts';
import { toolsetServices } from '../../src/app/services.ts';
import { openToolset } from '../../src/app/toolsets.ts';
import { listHostsTool } from '../../src/builtins/list-hosts.ts';
import { withToolSearch } from '../../src/builtins/search/tools.ts';
import { changeTools } from '../../src/calls/changes/tools.ts';
import { TOOLSET_NAMES } from '../../src/config/builtins.ts';
import { loadConfig } from '../../src/config/load.ts';
import { configFile } from './files.ts';

/** Every built-in tool and prompt, by group, under settings that do not depend on this machine. */
export async function allBuiltins() {
  const builtins = {
    systemd: { control: true },
    shell: { read: true },
    desktop: { exec: true },
    files: { roots: ['/home/USER'] },
  };
  const path = configFile({ builtins, tmpDir: '/SCRATCH' });
  const { config } = loadConfig({ config: path, enable: TOOLSET_NAMES.join(',') }, {});
  const services = { ...toolsetServices(config.limits), registry: { stores: {} }, gateway: () => {} };
  const always = await coreTools({ ...config, tmpDir: undefined }, services);
  const groups = {
    'Always on': { tools: always },
    'Tool search': { tools: withToolSearch([], true, services.gateway) },
    'Scratch space': { tools: (await coreTools(config, services)).slice(always.length) },
    'With hosts': { tools: [listHostsTool({})] },
  };
  for (const name of TOOLSET_NAMES) groups[name] = (await openToolset(name, config, services)).create();
  return { ...groups, 'Where a change can be undone': { tools: changeTools(groups.files.tools, services.gateway) } };
}
