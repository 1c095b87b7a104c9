/** Whether a host lets the gateway in. */
export interface HostState {
  readonly name: string;
  readonly groups: readonly string[];
  /** "ok", or a few words for why not. */
  readonly state: string;
  /** Whom commands run as. */
  readonly user?: string;
  readonly reason?: string;
  readonly fix?: string;
}

/** The latest check of a host. Until that has an answer, the state is "checking" and there is no time. */
export interface CheckedHost extends HostState {
  /** In milliseconds since 1970. */
  readonly checkedAt?: number;
}
