/** A sign-in to the console. Nothing in it can be used without the browser's cookie. */
export interface Session {
  /** The caller's name. */
  readonly owner: string;
  readonly sealedToken: string;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
}

export const MAX_SESSIONS_PER_OWNER = 20;

export interface SessionStore {
  /** Beyond MAX_SESSIONS_PER_OWNER, the owner's oldest session ends. */
  put(key: string, session: Session): Promise<void>;
  /** Nothing once it has expired. */
  get(key: string): Promise<Session | undefined>;
  remove(key: string): Promise<void>;
}
