import type { ResourceContents } from './content.ts';
import type { CallContext } from './context.ts';
import type { Parameters } from './parameter.ts';

export type ResourceListing = { uri: string; name: string; description?: string; mimeType?: string };

export type TemplateListing = { uriTemplate: string; name: string; description?: string; mimeType?: string };

export interface Resource extends ResourceListing {
  /** The URI of the same file without links. A role must grant that one too. */
  readonly leadsTo?: string;
  /** How long a reading stays fresh, and how often a subscribed resource is checked. */
  readonly intervalSeconds?: number;
  read(context: CallContext): Promise<ResourceContents>;
  /** The text that can be searched without running anything. */
  staticText?(): Promise<string>;
  /** Announces changes, for a resource that knows of them. Any other is polled. */
  watch?(onChange: () => void): () => void;
}

/** A family of resources that are found when asked for: a directory's files, or a URI template's values. */
export interface ResourceSource {
  readonly template?: TemplateListing & { readonly parameters: Parameters };
  /** Its resources in a stable order, from just past the URI `after`. */
  list?(context: CallContext, after?: string): AsyncIterable<Resource> | Iterable<Resource>;
  find(uri: string, context: CallContext): Promise<Resource | undefined>;
}
