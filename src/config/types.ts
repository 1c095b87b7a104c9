// A loaded config. Each type is the written one (written.ts), with what loading fills in or changes.
import type { AuthConfig, RoleConfig } from './access-types.ts';
import type { FleetConfig, Placement } from './host-types.ts';
import type { Limits } from './limits.ts';
import type { Origin, Place } from './origin-types.ts';
import type { ProfileConfig } from './profile-types.ts';
import type {
  Filled,
  Revised,
  Written,
  WrittenParameter,
  WrittenPrompt,
  WrittenResource,
  WrittenRoot,
  WrittenSpec,
  WrittenTool,
} from './written.ts';

export type * from './access-types.ts';
export type * from './host-types.ts';
export type * from './origin-types.ts';
export type * from './profile-types.ts';

export interface Diagnostic {
  /** A note says how a tool is guarded. `check` shows it, and it is no fault. */
  readonly severity: 'error' | 'warning' | 'note';
  /** The cause and the fix. */
  readonly message: string;
  /** Absent when the cause is a flag, a variable or a file that cannot be read. */
  readonly place?: Place;
  /** A part of the message that quotes a value from the file. It may be a secret, so logs leave it out. */
  readonly quotation?: string;
}

/** What is wrong with a running server's config. */
export interface ConfigHealth {
  readonly warnings: readonly string[];
  /** Present while the files on disk are not the config in force. */
  readonly failedReload?: { readonly time: Date; readonly message: string };
}

export type Scalar = string | number | boolean;

type ParameterOptions = Exclude<WrittenParameter, string>;

export type ScalarType = NonNullable<ParameterOptions['items']>;

/** In an array, `enum`, `validator`, `min`, `max`, `maxLength` and `under` apply to each item. */
export type ParameterConfig = Filled<ParameterOptions, 'type' | 'required'>;

interface Entry {
  readonly origin: Origin;
  readonly parameters: readonly ParameterConfig[];
}

export type ToolConfig = Filled<
  Revised<WrittenTool, Entry>,
  'description' | 'envVars' | 'env' | 'ignoreExitCodes' | 'async' | 'timeoutSeconds' | 'confirm' | 'output' | 'requires'
> & {
  readonly isFromPack?: boolean;
  /** Where `workingDir` was written with a placeholder, it holds the folder before that, and this the rest. */
  readonly subfolder?: string;
  readonly hasFixedFolder?: boolean;
  readonly hasDefaultTimeout?: boolean;
};

export type ResourceConfig = Filled<Revised<WrittenResource, Entry>, 'timeoutSeconds'>;

export type PromptConfig = Revised<WrittenPrompt, Entry>;

/** An empty `host` means every address, as it does to Node. */
export type ListenAddress = { readonly host: string; readonly port: number } | { readonly socketPath: string };

/**
 * Who can connect to a socket. A `unix` one is closed to other accounts unless `auth` is set. The other two kinds of Unix
 * socket come from systemd: a `shared unix` one has permissions that let others in, and an `abstract` one has none.
 */
export type Reach = 'unix' | 'shared unix' | 'abstract' | 'loopback' | 'network';

export type Transport = Written<'transport'>;

export type HttpConfig = Filled<Written<'http'>, 'allowedHosts' | 'allowedOrigins' | 'trustedProxies'>;

export type ApprovalsConfig = Filled<Written<'approvals'>, 'via' | 'timeoutSeconds'>;

/** The options that only this toolset has. */
type Own<Name extends keyof Written<'builtins'>> = Omit<
  NonNullable<Written<'builtins'>[Name]>,
  keyof CommonToolsetOptions
>;

export type SystemdOptions = Filled<Own<'systemd'>, 'control'>;
export type ShellOptions = Filled<Own<'shell'>, 'envVars' | 'maxTimeoutSeconds'>;
export type RootConfig = Exclude<WrittenRoot, string>;
export interface FilesOptions {
  readonly roots: readonly string[];
  /** Those roots that were written with more than a path. */
  readonly followedRoots?: readonly RootConfig[];
}
export type DialogsOptions = Filled<Own<'dialogs'>, 'backend'>;
export type SudoOptions = Filled<Own<'sudo'>, 'approveWithoutPassword'>;
export type DesktopOptions = Filled<Own<'desktop'>, 'exec'>;

export interface ToolsetOptions {
  readonly systemd: SystemdOptions;
  readonly shell: ShellOptions;
  readonly files: FilesOptions;
  readonly dialogs: DialogsOptions;
  readonly sudo: SudoOptions;
  readonly desktop: DesktopOptions;
}

export type ToolsetName = keyof ToolsetOptions;

/** The options that mean the same in each toolset that takes them. The systemd toolset takes them all. */
export type CommonToolsetOptions = Pick<
  NonNullable<Written<'builtins'>['systemd']>,
  'tools' | 'confirm' | 'whereAvailable' | 'profile' | keyof Placement
>;

export interface ToolsetConfig<Name extends ToolsetName> extends CommonToolsetOptions {
  readonly origin: Origin;
  readonly options: ToolsetOptions[Name];
}

/** The toolsets that are on. */
export type BuiltinsConfig = { readonly [Name in ToolsetName]?: ToolsetConfig<Name> };

/** What a reload reads. Whoever can write any of it can change what the gateway runs. */
export interface ConfigInputs {
  readonly files: readonly string[];
  /** Those of `files` that are the config itself, its includes and its packs. */
  readonly configFiles: readonly string[];
  readonly tokenFiles: readonly string[];
  readonly globs: readonly { readonly directory: string; readonly pattern: string }[];
}

/** Exactly one of `urlFile`, `urlEnv` and `credential` says where the database's URL is. */
export type PostgresConfig = Filled<NonNullable<Written<'store'>['postgres']>, 'graceSeconds' | 'historyDays'>;

/** `file` is also filled in for a credential, where systemd has given one. */
export type SecretConfig = Written<'secrets'>[string] & { readonly origin: Origin };

/** One of `mcpServers`, in whichever way its entry spells each setting. It has a `command` or a `url`. */
export interface ServerConfig extends Entry, Pick<Written<'mcpServers'>[string], 'profile' | 'secondPerson' | 'mask'> {
  readonly name: string;
  /** What the names of its tools and prompts start with. */
  readonly prefix: string;
  readonly type: 'stdio' | 'http' | 'sse';
  /** The program and its arguments. */
  readonly command?: readonly string[];
  readonly workingDir?: string;
  readonly env: Readonly<Record<string, string>>;
  readonly url?: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly secrets: readonly string[];
  readonly envVars: readonly string[];
  readonly tools?: readonly string[];
  readonly excludedTools: readonly string[];
  readonly confirm: boolean | readonly string[];
  readonly timeoutSeconds: number;
}

/** What loading makes of the file. Any other key of `spec` is in a `Config` as it was written. */
interface Resolved {
  readonly file: string;
  /** Checked without its main file, whose settings are therefore not known. */
  readonly isInclude?: boolean;
  readonly name: string;
  readonly listen: ListenAddress;
  readonly approvals: ApprovalsConfig;
  readonly builtins: BuiltinsConfig;
  readonly profiles: Readonly<Record<string, ProfileConfig>>;
  readonly inputs: ConfigInputs;
  readonly http: HttpConfig;
  readonly auth?: 'none' | AuthConfig;
  /** Absent, every caller may use everything. Present, even if empty, it denies what it does not name. */
  readonly roles?: Readonly<Record<string, RoleConfig>>;
  readonly store?: { readonly postgres: PostgresConfig };
  /** Absent where the file has neither `hosts` nor `inventory`. */
  readonly fleet?: FleetConfig;
  readonly secrets?: Readonly<Record<string, SecretConfig>>;
  readonly mcpServers?: readonly ServerConfig[];
  readonly limits: Limits;
  readonly tools: readonly ToolConfig[];
  readonly resources: readonly ResourceConfig[];
  readonly prompts: readonly PromptConfig[];
}

/** The keys of `spec` that have become part of something in `Resolved`. */
type Absorbed = 'listenAddr' | 'contextItems' | 'include' | 'packs' | 'hosts' | 'inventory' | 'ssh';

/** A checked, frozen config with its defaults filled in. Every path but a command's is absolute. */
export type Config = Filled<
  Revised<Omit<WrittenSpec, Absorbed>, Resolved>,
  'transport' | 'stateDir' | 'verbose' | 'maxAsyncTasks' | 'promoteAfterSeconds' | 'deferLoading'
>;

/** Command-line flags as typed. They outrank `SYSGATE_*` variables and the file. */
export interface ConfigFlags {
  readonly config?: string;
  /** For `check`: a file of entries with no `spec:` is read as an include. */
  readonly mayBeInclude?: boolean;
  /** Toolset names, separated by commas. */
  readonly enable?: string;
  readonly listenAddr?: string;
  readonly auth?: string;
  readonly transport?: string;
  readonly tmpdir?: string;
  readonly verbose?: boolean;
  readonly maxAsyncTasks?: string;
  readonly stateDir?: string;
  readonly promoteAfterSeconds?: string;
  readonly deferLoading?: boolean;
}

export interface LoadedConfig {
  /** With errors it holds the entries that were sound, so that later checks report in the same run. Never serve it then. */
  readonly config?: Config;
  readonly diagnostics: readonly Diagnostic[];
  /** Where there is no `config`, since the file is not valid YAML: what can be made out all the same. */
  readonly guess?: () => Config | undefined;
}
