import type { NotifyBackendName } from './types.ts';

interface Counts {
  success: number;
  failures: number;
  consecutiveFailures: number;
  lastError?: string;
}

/** How each backend has fared since the gateway started. */
export class Tally {
  readonly counts: Partial<Record<NotifyBackendName, Counts>> = {};

  succeeded(name: NotifyBackendName): void {
    const counts = this.#of(name);
    counts.success++;
    counts.consecutiveFailures = 0;
  }

  failed(name: NotifyBackendName, error: string): void {
    const counts = this.#of(name);
    counts.failures++;
    counts.consecutiveFailures++;
    counts.lastError = error;
  }

  #of(name: NotifyBackendName): Counts {
    this.counts[name] ??= { success: 0, failures: 0, consecutiveFailures: 0 };
    return this.counts[name];
  }
}
