import type { Log } from '../support/log.ts';
import type { Catalog } from './catalog.ts';
import type { ResourceContents, ToolResult } from './content.ts';
import type { CallContext, Caller } from './context.ts';
import type { PromptListing, PromptMessage } from './prompt.ts';
import type { ResourceListing, TemplateListing } from './resource.ts';
import type { ToolListing } from './tool.ts';

export type CompletionTarget = { type: 'ref/prompt'; name: string } | { type: 'ref/resource'; uri: string };

/** What every transport and the command line call. Expected failures throw UserError or NotFoundError. */
export declare class Gateway {
  constructor(catalog: Catalog, options: { log: Log; pageSize: number });
  readonly name: string;
  readonly instructions: string | undefined;
  listTools(caller: Caller): ToolListing[];
  /** Every failure but an unknown name (NotFoundError) and InputNeeded is an `isError` result. */
  callTool(name: string, args: unknown, context: CallContext): Promise<ToolResult>;
  previewTool(name: string, args: unknown, caller: Caller): Promise<string>;
  listResources(context: CallContext, cursor?: string): Promise<{ resources: ResourceListing[]; nextCursor?: string }>;
  listResourceTemplates(caller: Caller): TemplateListing[];
  readResource(uri: string, context: CallContext): Promise<{ contents: ResourceContents[]; freshSeconds?: number }>;
  /** Calls `onChange` when the resource changes, until the returned function is called. */
  watchResource(uri: string, caller: Caller, onChange: () => void): Promise<() => void>;
  listPrompts(caller: Caller): PromptListing[];
  getPrompt(
    name: string,
    args: unknown,
    context: CallContext,
  ): Promise<{ description?: string; messages: PromptMessage[] }>;
  complete(
    target: CompletionTarget,
    argument: { name: string; value: string },
    context: CallContext,
  ): Promise<{ values: string[]; hasMore: boolean }>;
  /** Swaps the whole catalog. Calls under way finish with the old one. */
  replace(catalog: Catalog): void;
  onReplace(listener: () => void): () => void;
}
