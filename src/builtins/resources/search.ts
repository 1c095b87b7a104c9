import type { Gateway } from '../../calls/gateway.ts';
import type { CallContext } from '../../catalog/context.ts';
import { maskKnown } from '../../masking/known.ts';
import { runPattern } from '../../process/pattern/pool.ts';

/** Texts go to the worker process in batches, which bounds both the messages and the memory. */
const BATCH_LENGTH = 1024 * 1024;
const BATCH_RESOURCES = 200;

interface Candidate {
  readonly uri: string;
  readonly description?: string;
  readonly text?: string;
}

async function* batches(gateway: Gateway, context: CallContext): AsyncGenerator<Candidate[]> {
  const batch: Candidate[] = gateway
    .listResourceTemplates(context.caller)
    .map(({ uriTemplate, description }) => ({ uri: uriTemplate, description }));
  let length = 0;
  for await (const resource of gateway.eachResource(context)) {
    const text = await resource.staticText?.().catch(() => undefined);
    batch.push({ uri: resource.uri, description: resource.description, text });
    length += text?.length ?? 0;
    if (length < BATCH_LENGTH && batch.length < BATCH_RESOURCES) continue;
    yield batch.splice(0);
    length = 0;
  }
  yield batch;
}

/** The templates and resources whose URI, description or fixed content matches. */
export async function* matchingResources(gateway: Gateway, pattern: string, context: CallContext) {
  for await (const batch of batches(gateway, context)) {
    const groups = batch.map(({ uri, description, text }) =>
      [uri, description ?? '', text ?? ''].filter(Boolean).map(maskKnown),
    );
    const matches = await runPattern('test', { pattern, groups }, context);
    yield* batch.filter((_, index) => matches[index]);
  }
}
