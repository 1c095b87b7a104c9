import { didYouMean } from '../support/nearest.ts';
import { asBoolean, asNumber } from './conform.ts';
import type { Fail } from './parameters.ts';
import type { ParameterConfig, Scalar } from './types.ts';
import type { WrittenTool } from './written.ts';

const PATH_TYPES = ['path', 'file', 'directory'];

/** The value as a call would have it. Nothing if no call can. */
function asArgument(text: string, { type, items, enum: choices }: ParameterConfig): Scalar | undefined {
  const scalarType = type === 'array' ? items : type;
  const isNumber = scalarType === 'integer' || scalarType === 'number';
  const value = scalarType === 'boolean' ? asBoolean(text) : isNumber ? asNumber(text) : text;
  const isAllowed = choices?.some((choice) => String(choice) === String(value)) ?? true;
  return isAllowed ? value : undefined;
}

/** A condition that no call can meet would leave the tool unguarded, so each is an error. Hosts are checked later. */
export function buildConfirmWhen(
  { name: tool, confirmWhen = {}, hosts }: WrittenTool,
  parameters: readonly ParameterConfig[],
  fail: Fail,
): Record<string, Scalar[]> {
  const valuesOf = (name: string, texts: readonly string[]): Scalar[] => {
    if (hosts && name === 'host') return [...texts];
    const parameter = parameters.find((known) => known.name === name);
    if (!parameter) {
      const hint = didYouMean(name, [...parameters.map((known) => known.name), ...(hosts ? ['host'] : [])]);
      fail(['confirmWhen', name], `tool "${tool}" has no parameter "${name}".${hint || ' Name one that it has.'}`);
      return [];
    }
    if ([parameter.type, parameter.items].some((type) => PATH_TYPES.includes(String(type)))) {
      fail(['confirmWhen', name], `"${name}" is a path, which has many spellings; use "confirm: true", or an "enum"`);
    }
    return texts.flatMap((text, index) => {
      const value = asArgument(text, parameter);
      const wanted = parameter.enum ? `one of ${parameter.enum.join(', ')}` : 'a value of its type';
      if (value === undefined) fail(['confirmWhen', name, index], `"${name}" is never "${text}"; write ${wanted}`);
      return value ?? [];
    });
  };
  const entries = Object.entries(confirmWhen).map(([name, values]) => [
    name,
    valuesOf(name, (values ?? []).map(String)),
  ]);
  return Object.fromEntries(entries);
}
