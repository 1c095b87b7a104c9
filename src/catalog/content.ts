export type ResourceContents =
  { uri: string; mimeType?: string; text: string } | { uri: string; mimeType?: string; blob: string };

export type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; mimeType: string; data: string }
  | { type: 'resource_link'; uri: string; name: string }
  | { type: 'resource'; resource: ResourceContents };

export type ToolResult = {
  content: Content[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

export const textResult = (text: string): ToolResult => ({ content: [{ type: 'text', text }] });

export const errorResult = (text: string): ToolResult => ({ ...textResult(text), isError: true });

export const textOf = (result: ToolResult | undefined): string =>
  result?.content.flatMap((item) => (item.type === 'text' ? item.text : [])).join('\n') ?? '';

/** Bytes as the kind of content that their MIME type calls for. */
export function binaryContent(bytes: Buffer, mimeType: string, uri: string): Content {
  const data = bytes.toString('base64');
  if (mimeType.startsWith('image/')) return { type: 'image', mimeType, data };
  if (mimeType.startsWith('audio/')) return { type: 'audio', mimeType, data };
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}

/** The notes are a block of their own, so that output in JSON stays JSON. */
export function withNotes(result: ToolResult, notes: readonly string[]): ToolResult {
  if (notes.length === 0) return result;
  const text = notes.map((note) => `Note from sysgate: ${note}`).join('\n');
  return { ...result, content: [...result.content, { type: 'text', text }] };
}
