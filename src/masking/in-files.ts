// A result is masked last, which is too late for a file that a caller may cut or edit: half a secret is not found, and a
// pattern could test one letter by letter, or put spaces between its letters. So the file tools hide known secrets first.
import { UserError } from '../support/errors.ts';
import { fingerprintedIn } from './fingerprints.ts';
import { knownSecretsIn, maskEachLine, patternOf } from './known.ts';
import { MASK } from './rule.ts';

/** Unicode's last plane is for private use. */
const LAST_STAND_IN = 0x10fffd;
const STAND_INS = /[\u{100000}-\u{10fffd}]/gu;

function patternFor(text: string): RegExp | undefined {
  const secrets = [...knownSecretsIn(text), ...fingerprintedIn(text)];
  return secrets.length > 0 ? patternOf(secrets) : undefined;
}

/** `part` of a text, without the secrets that lie in it or reach into it from `before` or `after`. */
export function maskPart(part: string, before = '', after = ''): string {
  const whole = before + part + after;
  const pattern = patternFor(whole);
  if (!pattern) return part;
  const end = before.length + part.length;
  let [result, copiedTo] = ['', before.length];
  for (const { 0: secret, index } of whole.matchAll(pattern)) {
    const [from, to] = [Math.max(index, copiedTo), Math.min(index + secret.length, end)];
    if (from >= to || secret === MASK) continue;
    result += whole.slice(copiedTo, from) + maskEachLine(whole.slice(from, to));
    copiedTo = to;
  }
  return result + whole.slice(copiedTo, end);
}

interface Sealed {
  /** One character stands in for each line of a secret. An edit can keep, move or delete it, but not look inside. */
  readonly text: string;
  /** Puts the secrets back, unless they would take more than `maxLength` characters. */
  unseal(edited: string, maxLength: number): string;
}

export function sealSecrets(text: string): Sealed {
  const pattern = patternFor(text);
  if (!pattern) return { text, unseal: (edited) => edited };
  const taken = new Set(text.match(STAND_INS));
  const standIns = new Map<string, string>();
  const secrets = new Map<string, string>();
  let next = LAST_STAND_IN;

  function standInFor(secret: string): string {
    while (taken.has(String.fromCodePoint(next))) next--;
    const standIn = standIns.get(secret) ?? String.fromCodePoint(next--);
    if (standIn.search(STAND_INS) < 0) throw new UserError('The file uses too many private characters to be edited.');
    standIns.set(secret, standIn);
    secrets.set(standIn, secret);
    return standIn;
  }

  return {
    text: text.replace(pattern, (secret) => (secret === MASK ? MASK : secret.replace(/[^\n]+/g, standInFor))),
    unseal(edited, maxLength) {
      let length = 0;
      return edited.replace(STAND_INS, (standIn) => {
        const secret = secrets.get(standIn) ?? standIn;
        length += secret.length;
        if (length > maxLength) throw new UserError('The edit would make the file too large. Nothing was written.');
        return secret;
      });
    },
  };
}
