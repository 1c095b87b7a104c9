import type { Arguments } from '../../catalog/parameter.ts';
import type { ParameterConfig } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import { jsonOf, type Placeholder, valuesOf } from './expand.ts';

/** The kernel's MAX_ARG_STRLEN: the most that one `NAME=value` and its closing NUL may take. */
const MAX_VARIABLE_BYTES = 128 * 1024;

/** The shell variables that carry values, by name. */
export type Variables = ReadonlyMap<string, Placeholder>;

export const variableOf = (parameter: ParameterConfig) => `_MCP_VAR_${parameter.name}`;

export const spreads = (parameter: ParameterConfig) => parameter.type === 'array' || parameter.split === true;

/** The arguments that a parameter makes: an array's items, the words of a `split` value, or the value. */
export function itemsOf(args: Arguments, parameter: ParameterConfig): string[] {
  const values = valuesOf(args, parameter).map(String);
  return parameter.split && parameter.type !== 'array' ? (values[0]?.match(/[^ \t\n]+/g) ?? []) : values;
}

/** One call's values, ready to be looked up by placeholder. */
export class Values {
  readonly #args: Arguments;
  readonly #items = new Map<ParameterConfig, string[]>();

  constructor(args: Arguments) {
    this.#args = args;
  }

  /** The text that the command gets. */
  get(placeholder: Placeholder): string | undefined {
    return placeholder.asJson ? jsonOf(this.#args, placeholder) : this.asSent(placeholder);
  }

  asSent({ parameter, item }: Pick<Placeholder, 'parameter' | 'item'>): string | undefined {
    if (item === undefined) {
      const values = valuesOf(this.#args, parameter);
      return values.length > 0 || this.#args[parameter.name] === values ? values.join('\n') : undefined;
    }
    const items = this.#items.get(parameter) ?? itemsOf(this.#args, parameter);
    this.#items.set(parameter, items);
    return items[item];
  }
}

function flawOf(value: string): string | undefined {
  if (value.includes('\0')) return 'a NUL character';
  return /\p{Surrogate}/u.test(value) ? 'half of a Unicode surrogate pair' : undefined;
}

/** The variables in `used`, and each other parameter that can travel in the environment and may be seen there. */
export function environment(
  parameters: readonly ParameterConfig[],
  used: Variables,
  values: Values,
  withSecrets: boolean,
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const parameter of parameters) {
    const name = variableOf(parameter);
    const value = values.asSent({ parameter });
    if (value === undefined || (parameter.secret && !withSecrets)) continue;
    if (Buffer.byteLength(`${name}=`) + Buffer.byteLength(value) < MAX_VARIABLE_BYTES) {
      env[name] = checked(parameter, value);
    }
  }
  for (const [name, placeholder] of used) {
    const value = values.get(placeholder);
    if (value !== undefined) env[name] ??= checked(placeholder.parameter, value);
  }
  return env;
}

function checked({ name }: ParameterConfig, value: string): string {
  const flaw = flawOf(value);
  if (flaw) throw new UserError(`"${name}" holds ${flaw}, which cannot be passed to a program. Remove it.`);
  return value;
}
