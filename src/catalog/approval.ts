// What tools and clients know of approvals. calls/approvals/ has the rest.

/** What a call would change, found without changing anything. Secrets are masked. */
export interface Preview {
  /** `diff` is a unified diff, and `text` the output of a command. */
  readonly kind: 'diff' | 'text';
  readonly text: string;
  /** It shows only a part of the change, so nobody may approve it. */
  readonly isCut?: boolean;
  /** The hosts that gave this very preview. Absent for this machine. */
  readonly hosts?: readonly string[];
}

/** A command that follows the change, such as `nginx -t`. For `save`, the files that are saved before it. */
export interface FollowUp {
  readonly step: 'save' | 'check' | 'apply' | 'verify' | 'undo';
  readonly command: string;
}

/** A digest of what was previewed, by each host's name, or "" for this machine. If that has changed, nothing runs. */
export type Basis = Readonly<Record<string, string>>;

/** What a tool tells an approver beyond its command and arguments. The answer is bound to all of it. */
export interface Effects {
  readonly previews?: readonly Preview[];
  readonly followUps?: readonly FollowUp[];
  readonly basis?: Basis;
}

/** Where a person can answer a waiting call: on its page, in a shell on the server, or with `--server`. */
export type WayToAnswer =
  | { readonly at: 'page'; readonly url: string }
  | { readonly at: 'shell'; readonly configFile: string }
  | { readonly at: 'api' };
