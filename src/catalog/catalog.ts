import type { ApprovalChannel } from './approval/channel.ts';
import type { Prompt } from './prompt.ts';
import type { Resource, ResourceSource } from './resource.ts';
import type { Tool } from './tool.ts';

/** Everything that a gateway serves. */
export interface Catalog {
  readonly name: string;
  readonly instructions?: string;
  readonly tools: readonly Tool[];
  readonly resources: readonly Resource[];
  readonly sources: readonly ResourceSource[];
  readonly prompts: readonly Prompt[];
  /** The ways to reach a person that its toolsets bring. */
  readonly approvalChannels?: readonly ApprovalChannel[];
}
