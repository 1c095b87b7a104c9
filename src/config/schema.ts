import published from '../../config/sysgate.schema.json' with { type: 'json' };

/** The keywords that the loader reads itself. Ajv enforces these and the rest. */
export interface Schema {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: boolean | Schema;
  readonly items?: Schema;
  readonly enum?: readonly unknown[];
  readonly definitions?: Readonly<Record<string, Schema>>;
  /** How to meet `pattern`, in words. Editors show it too. */
  readonly patternErrorMessage?: string;
  /** A key with no value counts as absent, unless that would silently drop a safeguard. */
  readonly emptyIsError?: boolean;
}

export type FileKind = 'main' | 'included';

export const configSchema: Schema = published;

export function dereference(schema: Schema | undefined): Schema | undefined {
  return schema?.$ref ? configSchema.definitions?.[schema.$ref.replace('#/definitions/', '')] : schema;
}

export function schemaOf(kind: FileKind): Schema | undefined {
  return kind === 'main' ? configSchema : configSchema.definitions?.includedFile;
}

export function typesOf(schema: Schema | undefined): readonly string[] {
  return typeof schema?.type === 'string' ? [schema.type] : (schema?.type ?? []);
}

export function propertySchema(schema: Schema | undefined, key: string): Schema | undefined {
  if (schema?.properties && Object.hasOwn(schema.properties, key)) return dereference(schema.properties[key]);
  return typeof schema?.additionalProperties === 'object' ? dereference(schema.additionalProperties) : undefined;
}

/** The `default` of each key of a mapping in the schema. */
export function defaultsOf<Keys extends Record<string, { default: unknown }>>({ properties }: { properties: Keys }) {
  const entries = Object.entries(properties).map(([key, property]) => [key, property.default]);
  return Object.fromEntries(entries) as { [Key in keyof Keys]: Keys[Key]['default'] };
}
