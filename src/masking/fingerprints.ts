// A search must not see a known secret, yet it runs in a script, a worker or on a host, which must not be given one.
// So these get fingerprints: of each secret its length, its first two bytes and a short hash. config/mask.awk reads them too.
import { knownValues } from './known.ts';
import { MASK } from './rule.ts';

/** A prime of 20 bits: few enough to give little away, and enough that other text seldom matches. */
const MODULUS = 1_048_573;
/** Of a long value, only this many bytes are hashed, at even steps. */
const HASHED_BYTES = 64;
/** A host could work out a shorter value from its fingerprint. */
const MIN_LENGTH_FOR_HOSTS = 12;

/** The length, the first byte, the second byte and the hash. */
export type Fingerprint = readonly [number, number, number, number];

function hashOf(bytes: Buffer, start: number, length: number): number {
  const step = Math.ceil(length / HASHED_BYTES);
  let hash = 0;
  for (let at = start; at < start + length; at += step) hash = (hash * 257 + (bytes[at] ?? 0)) % MODULUS;
  return hash;
}

function fingerprintOf(value: string): Fingerprint {
  const bytes = Buffer.from(value);
  return [bytes.length, bytes[0] ?? 0, bytes[1] ?? 0, hashOf(bytes, 0, bytes.length)];
}

/** In a worker, those of the secrets that only the gateway knows. */
let received: readonly Fingerprint[] = [];

export function rememberFingerprints(given: readonly Fingerprint[]): void {
  received = given;
}

/** The longest come first, since one secret may hold another. */
export function fingerprints(isForHost = false): Fingerprint[] {
  const all = [...received, ...knownValues().map(fingerprintOf)];
  return all.filter(([length]) => !isForHost || length >= MIN_LENGTH_FOR_HOSTS).sort(([a], [b]) => b - a);
}

function matchesIn(bytes: Buffer, [length, first, second, hash]: Fingerprint): string[] {
  const start = Buffer.from([first, second]);
  const found = new Set<string>();
  for (let at = bytes.indexOf(start); at >= 0 && at + length <= bytes.length; at = bytes.indexOf(start, at + 1)) {
    if (hashOf(bytes, at, length) === hash) found.add(bytes.toString('utf8', at, at + length));
  }
  return [...found];
}

/** The secrets in `text` whose fingerprints this process has received. */
export function fingerprintedIn(text: string): string[] {
  if (received.length === 0) return [];
  const bytes = Buffer.from(text);
  return received.flatMap((fingerprint) => matchesIn(bytes, fingerprint));
}

export const maskFingerprinted = (line: string): string =>
  fingerprintedIn(line).reduce((rest, secret) => rest.replaceAll(secret, MASK), line);
