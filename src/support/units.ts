const UNITS = ['KiB', 'MiB', 'GiB', 'TiB'];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length);
  return power === 0 ? `${bytes} bytes` : `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power - 1]}`;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** Seconds as a timer's delay. Node fires a longer timer than it can hold at once. */
export const timerMs = (seconds: number): number => Math.min(seconds * 1000, MAX_TIMER_MS);
