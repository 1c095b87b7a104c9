// The SDK drops the members of a request that it does not know. A call whose arguments came under another name would
// then run with its defaults, and without a `dry_run` that the caller counts on.

const METHODS_WITH_ARGUMENTS: readonly unknown[] = ['tools/call', 'prompts/get'];
const OTHER_NAMES = ['args', 'parameters', 'input'];

const fieldsOf = (value: unknown): Record<string, unknown> => Object(value);

const hasContent = (value: unknown) =>
  typeof value === 'string' ? value !== '' : Object.keys(fieldsOf(value)).length > 0;

function misplacedIn(message: Record<string, unknown>): string | undefined {
  if (!METHODS_WITH_ARGUMENTS.includes(message.method)) return undefined;
  if (hasContent(message.arguments)) return 'arguments';
  const params = fieldsOf(message.params);
  // Beside real arguments, another name is the client's own addition.
  if (hasContent(params.arguments)) return undefined;
  for (const name of OTHER_NAMES) {
    if (hasContent(params[name])) return `params.${name}`;
    if (hasContent(message[name])) return name;
  }
  return undefined;
}

/** Why a message or a batch is refused, if a call in it has its arguments in the wrong place. */
export function misplacedArguments(parsed: unknown): string | undefined {
  const place = [parsed].flat().map(fieldsOf).map(misplacedIn).find(Boolean);
  return place && `A call's arguments go in "params.arguments", not in "${place}". Nothing was run.`;
}
