const KiB = 1024;
const MiB = 1024 * KiB;

/** The keys of `spec.limits` and their defaults. */
export const DEFAULT_LIMITS = {
  maxOutputBytes: 64 * KiB,
  maxBinaryBytes: 8 * MiB,
  maxConcurrentCommands: 16,
  maxQueuedCommands: 64,
  maxBodyBytes: 4 * MiB,
  maxSessions: 500,
  sessionIdleSeconds: 1800,
  keepaliveSeconds: 10,
  maxSubscriptions: 100,
  pageSize: 200,
  maxKeptOutputBytes: 16 * MiB,
  maxKeptTotalBytes: 256 * MiB,
  retentionSeconds: 7 * 24 * 3600,
  maxScratchBytes: 256 * MiB,
  maxScratchFiles: 10_000,
  callsPerMinute: 600,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
