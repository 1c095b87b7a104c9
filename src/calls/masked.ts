import type { Content, ResourceContents, ToolResult } from '../catalog/content.ts';
import { maskKnown, maskKnownIn } from '../masking/known.ts';

export const maskedContents = (contents: ResourceContents): ResourceContents =>
  'text' in contents ? { ...contents, text: maskKnown(contents.text) } : contents;

function maskedContent(item: Content): Content {
  if (item.type === 'text') return { ...item, text: maskKnown(item.text) };
  return item.type === 'resource' ? { ...item, resource: maskedContents(item.resource) } : item;
}

/** The result without any secret that this process knows. */
export function maskedResult(result: ToolResult): ToolResult {
  const { content, structuredContent } = result;
  return {
    ...result,
    content: content.map(maskedContent),
    ...(structuredContent && { structuredContent: maskKnownIn(structuredContent) }),
  };
}
