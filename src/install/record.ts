import { existsSync, readFileSync } from 'node:fs';
import { realPath } from '../config/paths.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { RECORD_FILE, SERVICE_CONFIG } from './layout.ts';

/** What the last `sysgate install` set up. */
export interface InstallRecord {
  readonly format: 1;
  /** Of the package. The first release wrote none. */
  readonly version?: string;
  /** Digests, which tell whether it is still up to date. */
  readonly program: string;
  readonly surroundings: string;
  readonly profiles: Readonly<Record<string, string>>;
  /** For each profile, the scripts that its unit keeps read-only. */
  readonly scripts?: Readonly<Record<string, readonly string[]>>;
  /** The files that it wrote, and that are its to change or remove. */
  readonly files: readonly string[];
}

export function readRecord(): InstallRecord | undefined {
  if (!existsSync(RECORD_FILE)) return undefined;
  try {
    return JSON.parse(readFileSync(RECORD_FILE, 'utf8'));
  } catch (error) {
    throw new UserError(`Cannot read ${RECORD_FILE} (${messageOf(error)}). Remove it and run "sysgate install".`);
  }
}

export const isServiceConfig = (file: string): boolean => realPath(file) === realPath(SERVICE_CONFIG);

/** The record, if `configFile` is the config of an installed service. Its commands then run in workers. */
export const recordFor = (configFile: string): InstallRecord | undefined =>
  isServiceConfig(configFile) ? readRecord() : undefined;
