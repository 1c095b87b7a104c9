import { rememberSecrets } from './known.ts';
import { LineMasker } from './lines.ts';
import { MASK } from './rule.ts';
import { DOUBTFUL_CUES, NAME_CUES } from './words.ts';

/** A shorter value would be found all over a command's output. */
export const MIN_SECRET_LENGTH = 4;

const isWholeSecret = (name: string, value: string) =>
  new LineMasker().mask(`${name}="${value}"`) === `${name}="${MASK}"`;

export const isSecretName = (name: string): boolean => isWholeSecret(name, 'a1b2c3d4e5');

/** Most variables are plainly no secret, and a start need not compile the rules for those. */
function isPlainSetting(name: string, value: string): boolean {
  const hasTellingName = [...NAME_CUES, ...DOUBTFUL_CUES].some((cue) => name.toLowerCase().includes(cue));
  return value.length < MIN_SECRET_LENGTH || (!hasTellingName && /^([\w.-]{0,15}|\/[a-z0-9_./:-]*)$/.test(value));
}

/** The parts of a variable's value that the rules take for secrets: all of DB_PASSWORD, or the password in a URL. */
function secretsIn(name: string, value: string): string[] {
  if (isPlainSetting(name, value)) return [];
  const parts = new LineMasker().mask(value).split(MASK);
  if (isWholeSecret(name, value.replace(/["\\\n]/g, '_'))) return [value];
  if (parts.length === 1) return [];
  const [first = '', ...others] = parts;
  const last = others.at(-1) ?? '';
  return [value.slice(first.length, value.length - last.length)];
}

/** Masking such a value everywhere would garble other output, as with the password "postgres". */
const isOrdinaryWord = (value: string) => /^([a-z]{1,11}|\d{1,7}|.{1,5})$/.test(value);

/** Gives the secrets among a command's variables. All but ordinary words are also masked everywhere from now on. */
export function rememberSecretsAmong(variables: Readonly<Record<string, string>>): string[] {
  const secrets = Object.entries(variables)
    .flatMap(([name, value]) => secretsIn(name, value))
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  rememberSecrets(secrets.filter((secret) => !isOrdinaryWord(secret)));
  return secrets;
}
