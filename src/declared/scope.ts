import type { Config, Diagnostic, Origin } from '../config/types.ts';
import type { Host } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { workFolder } from '../linux/work-folder.ts';
import type { Compiled } from './template/types.ts';

/** What turning one config entry into a catalog entry needs. */
export class EntryScope {
  constructor(
    readonly config: Config,
    readonly hosts: Hosts,
    /** This machine, with the entry's profile. */
    readonly host: Host,
    private readonly origin: Origin,
    private readonly label: string,
    private readonly diagnostics: Diagnostic[],
  ) {}

  /** Where commands run unless they say otherwise. Asking may create the folder, so ask at each call and not at load. */
  get defaultDirectory(): string {
    return workFolder();
  }

  report(
    severity: Diagnostic['severity'],
    path: readonly (string | number)[],
    message: string,
    excerpt?: string,
    skip?: number,
  ): void {
    this.diagnostics.push({
      severity,
      message: `${this.label}: ${message}`,
      place: this.origin.locate(path, excerpt, skip),
    });
  }

  /** Reports the problems of the template at `key`. */
  checked<Output>(key: string, template: Compiled<Output>): Compiled<Output> {
    for (const { severity, message, excerpt, skip, index, path } of template.problems) {
      this.report(severity, path ?? (index === undefined ? [key] : [key, index]), message, excerpt, skip);
    }
    return template;
  }
}
