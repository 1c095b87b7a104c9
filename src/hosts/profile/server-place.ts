import type { Sandbox } from '../../output/sandbox/sandbox.ts';
import type { Command } from '../../process/command.ts';
import type { WorkerLink } from './link.ts';

/** How a program that stays running, as an MCP server does, gets the rights of its profile. Empty where it has none. */
export interface ServerPlace {
  readonly profile?: string;
  readonly sandbox?: Sandbox;
  /** The command to run instead. */
  wrap?(command: Command): Command;
  /** The worker that starts it, from its own copy of the entry. */
  readonly link?: WorkerLink;
}
