// A server's result as a client gets it: masked and bounded like any tool's, and otherwise unchanged.
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { type Content, type ToolResult, withNotes } from '../catalog/content.ts';
import type { KeptOutput } from '../catalog/job.ts';
import type { ServerConfig } from '../config/types.ts';
import { maskText } from '../masking/index.ts';
import { maskKnown } from '../masking/known.ts';
import { MASK } from '../masking/rule.ts';
import { isSecretName } from '../masking/variables.ts';
import { boundText } from '../support/bounded-output.ts';
import { uriPrefixOf } from './names.ts';

type Structure = Record<string, unknown>;

export const maskerOf = ({ mask }: ServerConfig) => (mask ? maskText : maskKnown);

const withTexts = (data: Structure, change: (text: string, key: string) => string): Structure =>
  JSON.parse(JSON.stringify(data, (key, value) => (typeof value === 'string' ? change(value, key) : value)));

/** A link leads to where the resource is served here. */
export function servedContent(item: ContentBlock, entry: ServerConfig): Content {
  const mask = maskerOf(entry);
  if (item.type === 'text') return { ...item, text: mask(item.text) };
  if (item.type === 'resource_link') {
    const uri = /^https?:/.test(item.uri) ? item.uri : uriPrefixOf(entry) + item.uri;
    return withTexts({ ...item, uri }, maskKnown) as Content;
  }
  if (item.type !== 'resource') return item;
  const resource = { ...item.resource, uri: maskKnown(uriPrefixOf(entry) + item.resource.uri) };
  return { ...item, resource: 'text' in resource ? { ...resource, text: mask(resource.text) } : resource };
}

/** Its `_meta` is dropped, since that is where a result says that it is one of our tasks. */
export function servedResult({ content, structuredContent, isError }: CallToolResult, entry: ServerConfig): ToolResult {
  const result = { content: content.map((item) => servedContent(item, entry)), ...(isError && { isError }) };
  if (structuredContent === undefined) return result;
  const mask = (text: string, key: string) => (entry.mask && isSecretName(key) ? MASK : maskerOf(entry)(text));
  const { data } = withTexts({ data: structuredContent }, mask);
  const text: Content = { type: 'text', text: JSON.stringify(data) };
  // Many hosts show the model only the text, and a 2025 client takes no structure but an object.
  const isObject = text.text.startsWith('{');
  return {
    ...result,
    ...(content.length === 0 && { content: [text] }),
    ...(isObject && { structuredContent: data as Structure }),
  };
}

function textIn(item: Content): string | undefined {
  if (item.type === 'text') return item.text;
  return item.type === 'resource' && 'text' in item.resource ? item.resource.text : undefined;
}

const sizeOf = (data: Structure | undefined) => (data ? Buffer.byteLength(JSON.stringify(data)) : 0);

interface Bounds {
  readonly maxBytes: number;
  readonly hasOutputSchema: boolean;
  keepOutput(): KeptOutput | undefined;
}

/** The text as a whole and the structure each get `maxBytes`. All that is cut can be read with ReadOutput. */
export function boundedResult(result: ToolResult, { maxBytes, hasOutputSchema, keepOutput }: Bounds): ToolResult {
  const { structuredContent, ...rest } = result;
  const text = result.content.flatMap((item) => textIn(item) ?? []).join('\n');
  const isTextLong = Buffer.byteLength(text) > maxBytes;
  const isStructureLong = structuredContent !== undefined && sizeOf(structuredContent) > maxBytes;
  if (!isTextLong && !isStructureLong) return result;

  // A long structure mostly wraps the text once more. Then it can keep its shape, and need not be stored.
  const wrapsText = (value: string) => value === text && Buffer.byteLength(value) > maxBytes / 2;
  const cutWith = (advice = '') =>
    structuredContent &&
    withTexts(structuredContent, (value) => (wrapsText(value) ? boundText(value, maxBytes / 2, advice) : value));
  const losesStructure = isStructureLong && sizeOf(cutWith()) > maxBytes;
  const kept = keepOutput();
  kept?.write(Buffer.from(losesStructure ? `${text}\n${JSON.stringify(structuredContent, null, 1)}` : text));
  kept?.close();
  const advice = kept?.advice();

  const others = result.content.filter((item) => textIn(item) === undefined);
  const cutText: Content = { type: 'text', text: boundText(text, maxBytes, advice) };
  const bounded = { ...rest, content: isTextLong ? [cutText, ...others] : result.content };
  if (!losesStructure) return { ...bounded, structuredContent: isStructureLong ? cutWith(advice) : structuredContent };
  const outcome = result.isError ? 'the' : 'the call succeeded, but its';
  const note = `${outcome} structured result is over limits.maxOutputBytes, and is left out${advice ? `; ${advice}` : ''}.`;
  // Clients reject a result that does not fit the advertised output schema, unless it is marked as an error.
  return withNotes({ ...bounded, ...(hasOutputSchema && { isError: true }) }, [note]);
}
