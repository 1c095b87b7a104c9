import type { AuthConfig, RoleConfig } from './access-types.ts';
import type { FleetConfig, Placement } from './host-types.ts';
import type { Limits } from './limits.ts';
import type { Origin, Place } from './origin-types.ts';
import type { ProfileConfig } from './profile-types.ts';

export type * from './access-types.ts';
export type * from './host-types.ts';
export type * from './origin-types.ts';
export type * from './profile-types.ts';

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  /** The cause and the fix. */
  readonly message: string;
  /** Absent when the cause is a flag, a variable or a file that cannot be read. */
  readonly place?: Place;
}

/** What is wrong with a running server's config. */
export interface ConfigHealth {
  readonly warnings: readonly string[];
  /** Present while the files on disk are not the config in force. */
  readonly failedReload?: { readonly time: Date; readonly message: string };
}

export type Scalar = string | number | boolean;

export type ScalarType =
  | 'string'
  | 'boolean'
  | 'number'
  | 'integer'
  | 'word'
  | 'ip'
  | 'host'
  | 'unit'
  | 'filename'
  | 'path'
  | 'file'
  | 'directory'
  | 'tmpFile'
  | 'tmpDir';

export interface ParameterConfig {
  readonly name: string;
  readonly type: ScalarType | 'array';
  /** The type of an array's items. `enum`, `validator`, `min`, `max`, `maxLength` and `under` apply to each item. */
  readonly items?: ScalarType;
  readonly description?: string;
  readonly required: boolean;
  readonly default?: Scalar | readonly Scalar[];
  readonly enum?: readonly Scalar[];
  readonly validator?: string;
  readonly min?: number;
  readonly max?: number;
  readonly maxLength?: number;
  readonly maxItems?: number;
  readonly under?: string | readonly string[];
  readonly secret?: boolean;
  readonly allowLeadingDash?: boolean;
  readonly allowCode?: boolean;
  readonly split?: boolean;
}

export interface ToolConfig extends Placement {
  readonly origin: Origin;
  readonly isFromPack?: boolean;
  readonly name: string;
  readonly title?: string;
  readonly description: string;
  /** As written: a script, the path of an executable file, or an argv. */
  readonly command: string | readonly string[];
  readonly parameters: readonly ParameterConfig[];
  readonly envVars: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly stdin?: string;
  readonly workingDir?: string;
  /** Where `workingDir` was written with a placeholder, it holds the folder before that, and this the rest. */
  readonly subfolder?: string;
  readonly hasFixedFolder?: boolean;
  readonly ignoreExitCodes: readonly number[];
  readonly async: boolean;
  readonly timeoutSeconds: number;
  readonly hasDefaultTimeout?: boolean;
  readonly readOnly?: boolean;
  readonly destructive?: boolean;
  readonly idempotent?: boolean;
  readonly confirm: boolean | string;
  readonly secondPerson?: boolean;
  /** `text`, `raw`, `json` or a MIME type. */
  readonly output: string;
  readonly outputSchema?: Readonly<Record<string, unknown>>;
  readonly maxOutputBytes?: number;
  readonly concurrency?: number;
  readonly requires: readonly string[];
  readonly profile?: string;
}

export interface ResourceConfig {
  readonly origin: Origin;
  /** A URI, or a URI template with `{name}` for each parameter. */
  readonly uri: string;
  readonly name?: string;
  readonly description?: string;
  readonly mimeType?: string;
  readonly content?: string;
  readonly contentFile?: string;
  readonly directory?: string;
  readonly command?: string | readonly string[];
  readonly parameters: readonly ParameterConfig[];
  readonly intervalSeconds?: number;
  readonly profile?: string;
  readonly timeoutSeconds: number;
}

export interface PromptConfig {
  readonly origin: Origin;
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly parameters: readonly ParameterConfig[];
  readonly template: string;
}

/** An empty `host` means every address, as it does to Node. */
export type ListenAddress = { readonly host: string; readonly port: number } | { readonly socketPath: string };

/** Who can connect to a socket. */
export type Reach = 'unix' | 'loopback' | 'network';

export type Transport = 'auto' | 'http' | 'sse' | 'stdio';

export interface HttpConfig {
  readonly publicUrl?: string;
  readonly allowedHosts: readonly string[];
  readonly allowedOrigins: readonly string[];
  /** Addresses and CIDR ranges. */
  readonly trustedProxies: readonly string[];
}

export interface ApprovalsConfig {
  /** The channels to try, in order. */
  readonly via: readonly ('client' | 'desktop' | 'web' | 'cli')[];
  readonly secondPerson?: boolean;
  /** The name of a declared tool. */
  readonly notify?: string;
  readonly timeoutSeconds: number;
}

export interface SystemdOptions {
  readonly control: boolean;
  /** Globs. Absent for every unit. */
  readonly units?: readonly string[];
}

export interface ShellOptions {
  readonly envVars: readonly string[];
  readonly maxTimeoutSeconds: number;
}

export interface FilesOptions {
  readonly roots: readonly string[];
}

export interface DialogsOptions {
  readonly backend: 'auto' | 'kdialog' | 'zenity';
}

export interface SudoOptions {
  readonly approveWithoutPassword: boolean;
}

export interface DesktopOptions {
  readonly exec: boolean;
  readonly maskText?: boolean;
}

export interface ToolsetOptions {
  readonly systemd: SystemdOptions;
  readonly shell: ShellOptions;
  readonly files: FilesOptions;
  readonly dialogs: DialogsOptions;
  readonly sudo: SudoOptions;
  readonly desktop: DesktopOptions;
}

export type ToolsetName = keyof ToolsetOptions;

export interface CommonToolsetOptions extends Placement {
  readonly tools?: readonly string[];
  readonly confirm?: boolean | readonly string[];
  readonly whereAvailable?: boolean;
  /** Only systemd, shell and files take one. */
  readonly profile?: string;
}

export interface ToolsetConfig<Name extends ToolsetName> extends CommonToolsetOptions {
  readonly origin: Origin;
  readonly options: ToolsetOptions[Name];
}

/** The toolsets that are on. */
export type BuiltinsConfig = { readonly [Name in ToolsetName]?: ToolsetConfig<Name> };

/** What a reload reads. Whoever can write any of it can change what the gateway runs. */
export interface ConfigInputs {
  readonly files: readonly string[];
  readonly tokenFiles: readonly string[];
  readonly globs: readonly { readonly directory: string; readonly pattern: string }[];
}

/** A checked, frozen config with its defaults filled in. Every path but a command's is absolute. */
/** Exactly one of the first three says where the database's URL is. */
export interface PostgresConfig {
  readonly urlFile?: string;
  readonly urlEnv?: string;
  readonly credential?: string;
  readonly graceSeconds: number;
  readonly historyDays: number;
}

export interface Config {
  readonly file: string;
  /** Checked without its main file, whose settings are therefore not known. */
  readonly isInclude?: boolean;
  readonly name: string;
  readonly instructions?: string;
  readonly listen: ListenAddress;
  readonly transport: Transport;
  readonly tmpDir?: string;
  readonly stateDir: string;
  readonly verbose: boolean;
  readonly maxAsyncTasks: number;
  readonly promoteAfterSeconds: number;
  readonly promoteWithProgress?: boolean;
  readonly emptyResult?: string;
  readonly ignoreArguments?: readonly string[];
  readonly deferLoading: boolean;
  readonly console?: boolean;
  readonly approvals: ApprovalsConfig;
  readonly builtins: BuiltinsConfig;
  readonly profiles: Readonly<Record<string, ProfileConfig>>;
  readonly inputs: ConfigInputs;
  readonly http: HttpConfig;
  readonly auth?: 'none' | AuthConfig;
  /** Absent, every caller may use everything. Present, even if empty, it denies what it does not name. */
  readonly roles?: Readonly<Record<string, RoleConfig>>;
  readonly audit?: { readonly file?: string; readonly outputBytes?: number };
  readonly store?: { readonly postgres: PostgresConfig };
  /** Absent where the file has neither `hosts` nor `inventory`. */
  readonly fleet?: FleetConfig;
  readonly limits: Limits;
  readonly tools: readonly ToolConfig[];
  readonly resources: readonly ResourceConfig[];
  readonly prompts: readonly PromptConfig[];
}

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
}
