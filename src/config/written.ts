import type { JwtConfig, ProxyConfig, RoleConfig } from './access-types.ts';
import type { WrittenFleet } from './host-types.ts';
import type { Limits } from './limits.ts';
import type {
  ApprovalsConfig,
  CommonToolsetOptions,
  HttpConfig,
  ParameterConfig,
  PostgresConfig,
  PromptConfig,
  ResourceConfig,
  ToolConfig,
  ToolsetName,
  ToolsetOptions,
  Transport,
  WrittenProfile,
} from './types.ts';

// The shapes that the schema lets through: as in the file, before defaults are filled in.

export type WrittenParameter = string | (Partial<ParameterConfig> & { readonly name: string });

type Written<Entry, Needed extends keyof Entry> = Partial<Omit<Entry, 'origin' | 'parameters'>> &
  Pick<Entry, Needed> & { readonly parameters?: readonly WrittenParameter[] };

export type WrittenTool = Written<ToolConfig, 'name' | 'command'>;
export type WrittenResource = Written<ResourceConfig, 'uri'>;
export type WrittenPrompt = Written<PromptConfig, 'name' | 'template'>;

/** An item that broke the schema is undefined, so that the others keep their positions. */
export interface WrittenEntries {
  readonly tools?: readonly (WrittenTool | undefined)[];
  readonly contextItems?: readonly (WrittenTool | undefined)[];
  readonly resources?: readonly (WrittenResource | undefined)[];
  readonly prompts?: readonly (WrittenPrompt | undefined)[];
  readonly include?: readonly (string | undefined)[];
}

export interface WrittenPack {
  readonly name: string;
  readonly tools?: readonly string[];
  readonly under?: string | readonly string[];
  readonly profile?: string;
  readonly hosts?: readonly string[];
}

export interface WrittenToken {
  readonly name: string;
  readonly roles?: readonly string[];
  readonly tokenFile?: string;
  readonly tokenEnv?: string;
  readonly credential?: string;
  readonly sha256?: string;
}

export interface WrittenAuth {
  readonly tokens?: readonly (WrittenToken | undefined)[];
  readonly jwt?: Partial<Omit<JwtConfig, 'audience'>> & { readonly audience?: string | readonly string[] };
  readonly proxy?: Partial<ProxyConfig>;
}

interface WrittenSpec extends WrittenEntries, WrittenFleet {
  readonly listenAddr?: string;
  readonly transport?: Transport;
  readonly tmpDir?: string;
  readonly verbose?: boolean;
  readonly maxAsyncTasks?: number;
  readonly stateDir?: string;
  readonly promoteAfterSeconds?: number;
  readonly promoteWithProgress?: boolean;
  readonly emptyResult?: string;
  readonly ignoreArguments?: readonly string[];
  readonly deferLoading?: boolean;
  readonly packs?: readonly (string | WrittenPack | undefined)[];
  readonly builtins?: { readonly [Name in ToolsetName]?: CommonToolsetOptions & Partial<ToolsetOptions[Name]> };
  readonly console?: boolean;
  readonly approvals?: Partial<ApprovalsConfig>;
  readonly profiles?: Readonly<Record<string, WrittenProfile>>;
  readonly instructions?: string;
  readonly http?: Partial<HttpConfig>;
  readonly auth?: 'none' | WrittenAuth;
  readonly roles?: Readonly<Record<string, Partial<RoleConfig>>>;
  readonly store?: { readonly postgres?: Partial<PostgresConfig> };
  readonly audit?: { readonly file?: string; readonly outputBytes?: number };
  readonly limits?: Partial<Limits>;
}

export interface WrittenFile extends WrittenEntries {
  readonly metadata?: { readonly name?: string };
  readonly spec?: WrittenSpec;
}
