import type { Parameter } from './parameter.ts';

/** The most that MCP allows in one answer. */
const MAX_VALUES = 100;

export async function completeParameter(
  parameter: Parameter | undefined,
  prefix: string,
): Promise<{ values: string[]; hasMore: boolean }> {
  const choices = parameter?.enum ?? (parameter?.type === 'boolean' ? [true, false] : undefined);
  const matches = parameter?.secret
    ? []
    : (choices?.map(String).filter((choice) => choice.toLowerCase().startsWith(prefix.toLowerCase())) ??
      (await parameter?.suggest?.(prefix)) ??
      []);
  return { values: matches.slice(0, MAX_VALUES), hasMore: matches.length > MAX_VALUES };
}
