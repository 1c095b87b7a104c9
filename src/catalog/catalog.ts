import type { Prompt } from './prompt.ts';
import type { Resource, ResourceSource } from './resource.ts';
import type { HostSelector, RoleGrants } from './roles.ts';
import type { Tool } from './tool.ts';

/** Everything that a gateway serves. */
export interface Catalog {
  readonly name: string;
  readonly instructions?: string;
  readonly tools: readonly Tool[];
  readonly resources: readonly Resource[];
  readonly sources: readonly ResourceSource[];
  readonly prompts: readonly Prompt[];
  /** Gives a promise while entries are still being fetched. Some clients list only once, so a list waits for it. */
  whenListed?(): Promise<unknown> | undefined;
  readonly roles?: RoleGrants;
  /** For the roles' `hosts`. */
  readonly selectHosts?: HostSelector;
  /** The toolsets that must not be served over HTTP without authentication. */
  readonly needsAuth?: readonly string[];
}
