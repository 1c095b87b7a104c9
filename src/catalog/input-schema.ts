import { isRequired, type Parameter, type Parameters } from './parameter.ts';

export type ObjectSchema = { type: 'object'; [keyword: string]: unknown };

function range({ min, max }: Parameter): string | undefined {
  if (min !== undefined && max !== undefined) return `${min} to ${max}`;
  if (min !== undefined) return `at least ${min}`;
  return max === undefined ? undefined : `at most ${max}`;
}

/** A parameter's limits and default in words. Small models' hosts drop the schema keywords that would say them. */
function limitsInWords(parameter: Parameter): string[] {
  const { maxLength, maxItems, rules = [], secret, default: fallback } = parameter;
  return [
    ...rules,
    range(parameter),
    maxLength === undefined ? undefined : `at most ${maxLength} characters`,
    maxItems === undefined ? undefined : `at most ${maxItems} items`,
    fallback === undefined || secret ? undefined : `default ${JSON.stringify(fallback)}`,
  ].filter((words) => words !== undefined);
}

export function describeParameter(parameter: Parameter): string | undefined {
  const limits = limitsInWords(parameter).join('; ');
  return [parameter.description, limits && `(${limits})`].filter(Boolean).join(' ') || undefined;
}

function property(parameter: Parameter): Record<string, unknown> {
  const { type, items = 'string' } = parameter;
  const description = describeParameter(parameter);
  const choices = parameter.enum && { enum: parameter.enum };
  const shape = type === 'array' ? { items: { type: items, ...choices } } : choices;
  return { type, ...(description && { description }), ...shape };
}

/** A flat JSON Schema: only the keywords that survive the trip to a local model. */
export function advertise(parameters: Parameters): ObjectSchema {
  const entries = Object.entries(parameters);
  const required = entries.filter(([, parameter]) => isRequired(parameter)).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, parameter]) => [name, property(parameter)])),
    ...(required.length > 0 && { required }),
  };
}
