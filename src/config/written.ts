// The shapes that the schema lets through: as in the file, before defaults are filled in. They are derived from
// config/sysgate.schema.json, so a new key is declared there alone. `npm run typecheck` writes the generated file.
import type * as Schema from './schema.generated.d.ts';

type Frozen<Value> = { readonly [Key in keyof Value]: Frozen<Value[Key]> };

/** An item that broke the schema is undefined, so that the others keep their positions. */
type Items<Item> = readonly (Item | undefined)[];

/** `Value` with the keys that have a default filled in. */
export type Filled<Value, Keys extends keyof Value> = Value & Required<Pick<Value, Keys>>;

/** `Value` with some keys in another form, or added. */
export type Revised<Value, Changes> = Omit<Value, keyof Changes> & Readonly<Changes>;

export type WrittenParameter = Frozen<Schema.Parameter>;
export type WrittenTool = Frozen<Schema.Tool>;
export type WrittenResource = Frozen<Schema.Resource>;
export type WrittenPrompt = Frozen<Schema.Prompt>;
export type WrittenPack = Exclude<Frozen<Schema.Pack>, string>;
export type WrittenToken = Frozen<Schema.Token>;
export type WrittenRole = Frozen<Schema.Role>;
export type WrittenProfile = Frozen<Schema.Profile>;
export type WrittenRoot = Frozen<Schema.Root>;
export type WrittenHost = Frozen<Schema.Host>;
export type WrittenAuth = Revised<Exclude<Frozen<Schema.Auth>, string>, { tokens?: Items<WrittenToken> }>;

export interface WrittenEntries {
  readonly tools?: Items<WrittenTool>;
  readonly contextItems?: Items<WrittenTool>;
  readonly resources?: Items<WrittenResource>;
  readonly prompts?: Items<WrittenPrompt>;
  readonly include?: Items<string>;
}

export type WrittenSpec = Revised<
  Frozen<Schema.Spec>,
  WrittenEntries & { packs?: Items<string | WrittenPack>; auth?: 'none' | WrittenAuth }
>;

/** What the file may hold under one key of `spec`. */
export type Written<Key extends keyof WrittenSpec> = NonNullable<WrittenSpec[Key]>;

export interface WrittenFile extends WrittenEntries {
  readonly metadata?: { readonly name?: string };
  readonly spec?: WrittenSpec;
}
