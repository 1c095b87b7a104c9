export type Scalar = string | number | boolean;
export type Value = Scalar | readonly Scalar[] | Readonly<Record<string, unknown>>;

interface ScalarTypes {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
}
export type ScalarType = keyof ScalarTypes;

/** One argument of a tool, a prompt or a resource template. For an array, the limits apply to each item. */
export interface Parameter {
  readonly type: ScalarType | 'array' | 'object';
  readonly items?: ScalarType;
  readonly description?: string;
  /** True unless there is a default. */
  readonly required?: boolean;
  readonly default?: Value;
  readonly enum?: readonly Scalar[];
  readonly min?: number;
  readonly max?: number;
  readonly maxLength?: number;
  /** For an array as a whole. */
  readonly maxItems?: number;
  /** For a number that only becomes text: one that a double would round is passed on as a string of its digits. */
  readonly keepsDigits?: boolean;
  /** Never logged, stored or shown in a message. */
  readonly secret?: boolean;
  /** Shown to whoever approves the call, but masked in the audit: always, or until the tool calls `Call.disclose`. */
  readonly recorded?: 'never' | 'once disclosed';
  /** Its words reach the command one by one, so each word of a secret is a secret. */
  readonly split?: boolean;
  /** Further rules in words, such as "an existing file". */
  readonly rules?: readonly string[];
  /** Enforces `rules`: returns the value to use, or throws a UserError that completes "<name> …". */
  readonly check?: (value: Scalar) => Scalar | Promise<Scalar>;
  /** Values that start with `prefix`, for completion. */
  readonly suggest?: (prefix: string) => Promise<string[]>;
}

export type Parameters = Readonly<Record<string, Parameter>>;
export type Arguments = Readonly<Record<string, Value | undefined>>;

type ScalarOf<P, T> = P extends { enum: readonly (infer E)[] } ? E : T extends ScalarType ? ScalarTypes[T] : string;
type ValueOf<P extends Parameter> = P['type'] extends 'array'
  ? readonly ScalarOf<P, P['items']>[]
  : P['type'] extends 'object'
    ? Readonly<Record<string, unknown>>
    : ScalarOf<P, P['type']>;

export type ArgumentsOf<P extends Parameters> = string extends keyof P
  ? Arguments
  : { readonly [K in keyof P]: ValueOf<P[K]> | (P[K] extends { required: false } ? undefined : never) };

export const isRequired = (parameter: Parameter): boolean => parameter.required ?? parameter.default === undefined;

/** The parameters as a record on disk must treat them: what may not be recorded counts as a secret. */
export function forRecord(parameters: Parameters, disclosed?: ReadonlySet<string>): Parameters {
  const entries = Object.entries(parameters).map(([name, parameter]) => {
    const { recorded } = parameter;
    const isWithheld = recorded === 'never' || (recorded === 'once disclosed' && !disclosed?.has(name));
    return [name, isWithheld ? { ...parameter, secret: true } : parameter];
  });
  return Object.fromEntries(entries);
}
