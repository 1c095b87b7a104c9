import type { ContentBlock } from '@modelcontextprotocol/client';
import type { ResourceContents } from '../../catalog/content.ts';
import type { ResourceListing, TemplateListing } from '../../catalog/resource.ts';
import type { ToolListing } from '../../catalog/tool.ts';

export type ListedTool = Omit<ToolListing, 'description' | 'outputSchema'> & { description?: string };

export type CallResult = { content: ContentBlock[]; isError?: boolean; _meta?: Record<string, unknown> };

/** A gateway in this process, or any MCP server. Lists are whole: every page is fetched. */
export interface Connection {
  listTools(): Promise<ListedTool[]>;
  /** `signal` replaces the connection's own, for a call that cleans up after that has aborted. */
  callTool(name: string, args: Record<string, unknown>, signal?: AbortSignal): Promise<CallResult>;
  /** Absent on a server: MCP has no way to ask for it. */
  previewTool?(name: string, args: Record<string, unknown>): Promise<string>;
  listResources(): Promise<{ resources: ResourceListing[]; resourceTemplates: TemplateListing[] }>;
  readResource(uri: string): Promise<{ contents: ResourceContents[] }>;
  close(): Promise<void>;
}
