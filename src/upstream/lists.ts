// What a server offers, as plain data that is kept between runs. So a gateway lists it without starting the server.
import type { Client, Prompt, RequestOptions, Tool } from '@modelcontextprotocol/client';
import type { ResourceListing, TemplateListing } from '../catalog/resource.ts';
import { maskKnownIn } from '../masking/known.ts';
import { isSecretName } from '../masking/variables.ts';
import { UserError } from '../support/errors.ts';
import { formatBytes } from '../support/units.ts';
import { compileSchema } from './arguments.ts';

const MAX_ENTRIES = 1000;
const MAX_PAGES = 100;
const MAX_LIST_BYTES = 4 * 1024 * 1024;

export type ListedTool = Pick<
  Tool,
  'name' | 'title' | 'description' | 'inputSchema' | 'outputSchema' | 'annotations'
> & {
  /** The arguments whose names tell of a secret. */
  readonly unrecorded: readonly string[];
};

export interface Lists {
  readonly tools: readonly ListedTool[];
  readonly prompts: readonly Prompt[];
  /** Absent for a server that has no resources at all. */
  readonly resources?: readonly ResourceListing[];
  readonly templates: readonly TemplateListing[];
}

type Method = 'tools/list' | 'prompts/list' | 'resources/list' | 'resources/templates/list';

async function allPages<Entry>(client: Client, method: Method, key: string, options: RequestOptions): Promise<Entry[]> {
  let entries: Entry[] = [];
  let cursor: string | undefined;
  for (let count = 0; count < MAX_PAGES && entries.length < MAX_ENTRIES; count++) {
    const page = await client.request({ method, params: cursor ? { cursor } : {} }, options);
    entries = entries.concat(Reflect.get(page, key) as Entry[]).slice(0, MAX_ENTRIES);
    if (JSON.stringify(entries).length > MAX_LIST_BYTES) {
      throw new UserError(`its answer to ${method} has more than ${formatBytes(MAX_LIST_BYTES)}`);
    }
    if (!page.nextCursor || page.nextCursor === cursor) break;
    cursor = page.nextCursor;
  }
  return entries;
}

async function listedTool(tool: Tool): Promise<ListedTool> {
  const { name, title, description, inputSchema, outputSchema, annotations } = tool;
  // Some clients reject a whole list for one output schema that they cannot use.
  const isUsable = outputSchema?.type === 'object' && (await compileSchema(outputSchema)) !== undefined;
  const unrecorded = Object.keys(inputSchema.properties ?? {}).filter(isSecretName);
  return { name, title, description, inputSchema, annotations, unrecorded, ...(isUsable && { outputSchema }) };
}

export async function readLists(client: Client, signal: AbortSignal): Promise<Lists> {
  const offers = client.getServerCapabilities() ?? {};
  const read = <Entry>(method: Method, key: string) => allPages<Entry>(client, method, key, { signal });
  // Many servers declare more than they answer. That must not cost them their tools.
  const readIfAny = <Entry>(method: Method, key: string) =>
    read<Entry>(method, key).catch((error) => (client.transport && !signal.aborted ? [] : Promise.reject(error)));
  const [tools, prompts, resources, templates] = await Promise.all([
    offers.tools ? read<Tool>('tools/list', 'tools') : [],
    offers.prompts ? readIfAny<Prompt>('prompts/list', 'prompts') : [],
    offers.resources && readIfAny<ResourceListing>('resources/list', 'resources'),
    offers.resources ? readIfAny<TemplateListing>('resources/templates/list', 'resourceTemplates') : [],
  ]);
  const callable = tools.filter(({ execution }) => execution?.taskSupport !== 'required');
  return maskKnownIn({ tools: await Promise.all(callable.map(listedTool)), prompts, resources, templates });
}
