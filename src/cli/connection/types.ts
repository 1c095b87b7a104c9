import type { ContentBlock } from '@modelcontextprotocol/client';
import type { ResourceContents } from '../../catalog/content.ts';
import type { ResourceListing, TemplateListing } from '../../catalog/resource.ts';
import type { ToolListing } from '../../catalog/tool.ts';

export type ListedTool = Omit<ToolListing, 'description' | 'outputSchema'> & { description?: string };

/** A gateway in this process, or any MCP server. Lists are whole: every page is fetched. */
export interface Connection {
  listTools(): Promise<ListedTool[]>;
  callTool(name: string, args: Record<string, unknown>): Promise<{ content: ContentBlock[]; isError?: boolean }>;
  /** Absent on a server: MCP has no way to ask for it. */
  previewTool?(name: string, args: Record<string, unknown>): Promise<string>;
  listResources(): Promise<{ resources: ResourceListing[]; resourceTemplates: TemplateListing[] }>;
  readResource(uri: string): Promise<{ contents: ResourceContents[] }>;
  close(): Promise<void>;
}
