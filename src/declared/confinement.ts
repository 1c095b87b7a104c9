import type { Resource, ResourceSource } from '../catalog/resource.ts';
import type { Tool } from '../catalog/tool.ts';
import type { ResourceConfig, ServerConfig, ToolConfig } from '../config/types.ts';
import type { Host } from '../hosts/host.ts';
import type { ServerPlace } from '../hosts/profile/server-place.ts';

/** The settings of a tool, a resource, a server or a toolset, as far as they bear on its rights. */
export type Confined = Partial<
  Pick<
    ToolConfig,
    'profile' | 'hosts' | 'command' | 'workingDir' | 'parameters' | 'envVars' | 'secrets' | 'mask' | 'origin'
  >
>;

export interface ResourceParts {
  readonly resource?: Resource;
  readonly source?: ResourceSource;
}

/** Gives each entry the rights of its profile: by changing where its commands run, or by moving all of it to a worker. */
export interface Confinement {
  /** shell_read runs in another process, so this one cannot try whether its sandbox works. */
  readonly readsElsewhere?: boolean;
  /** Where the entry's commands run on this machine. */
  host(entry: Confined, local: Host): Host;
  tool(entry: Confined, tool: Tool): Tool;
  resource(entry: ResourceConfig, parts: ResourceParts): ResourceParts;
  server(entry: ServerConfig): ServerPlace;
}

export const UNCONFINED: Confinement = {
  host: (_, local) => local,
  tool: (_, tool) => tool,
  resource: (_, parts) => parts,
  server: () => ({}),
};
