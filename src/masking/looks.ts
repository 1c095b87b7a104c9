// Secrets that their looks give away, in a format that no other rule knows. The less a word looks like a secret, the
// more its line must say that it is one.
import { anyOf, type Rule, type RuleGroup } from './rule.ts';
import { CHOSEN, DESCRIBING_NAME, NAME_CUES, OTHER_NAME, PASSWORD_WORD, SECRET_NAME } from './words.ts';

const raw = String.raw;

const WORD_START = raw`([ \t"'=:,;({>[]|^)`;
const WORD_END = raw`($|[\] \t"',;:)}<|&\\])`;

/** What stands before a word that names something, or that anyone may know. */
const PUBLIC_LABEL = raw`(${anyOf(`
  id sha-?[0-9]{0,3} hash digest sum etag nonce serial print request trace boundary cursor peer image tag label
  ssh-[a-z0-9]+ nistp[0-9]+ dkim[0-9]? (next|page|continuation)[_-]?token pin-sha256 verification`)}[ \t"':=<[]*|(^|[ ;"])(p|b|bh|h1)[=:])$`;
const NAMES_SOMETHING = raw`${DESCRIBING_NAME}|${PUBLIC_LABEL}|(^|[ \t])${anyOf('for from by of on in at to as unit')} +["']?$`;

/** A turn that names in camel case seldom take: a hump of one or two letters, or a digit inside a word. */
const ODD_TURN = '([a-z][A-Z][a-z]?[A-Z0-9]|[0-9][a-z]|[A-Z][0-9]+[A-Z])';

/** Random characters are a token wherever they stand, unless they are labelled as something else. */
const RANDOM_WORDS: RuleGroup = {
  cues: [],
  when: '[a-z0-9+/_-]{20,}',
  rules: [
    {
      before: WORD_START,
      value: '[a-z0-9+/_-]{20,}=*',
      after: WORD_END,
      unless: `${DESCRIBING_NAME}|${PUBLIC_LABEL}`,
      needs: ['[a-z0-9][A-Z].*[a-z0-9][A-Z]', '[A-Z][a-z]', '[0-9=]', `${ODD_TURN}.*${ODD_TURN}`],
      spares: '[a-z]{4,}[_/-][A-Za-z][a-z]{3,}|[A-Z][a-z]{4,}[A-Z][a-z]{4,}|With[A-Z]|^(AAAA[BCE]|sha[0-9]+-|_Z)',
    },
    // Alone on its line, it is a token's own file, or part of a key whose start is out of sight.
    {
      before: raw`^([0-9]+[:\t])?[ \t]*`,
      value: '[a-z0-9+/_-]{24,}=*',
      after: '$',
      needs: ['[a-z]', '[A-Z][^A-Z]*[A-Z]', '[0-9][A-Za-z+/]+[0-9]'],
      spares: '[a-z]{4,}[_-][a-z]{4,}[_-]',
    },
    { before: '[ \t]hex:', value: '[0-9a-f]{32,}' },
  ],
};

/** A quick test that every line with a chosen password passes, and few others. */
const HAS_CHOSEN_WORD =
  '[a-z][_@+~]?[0-9][0-9!#$%^&*?]|[a-z][!#$%^&*]|[a-z][0134][a-z]+[0134][a-z]|[a-z][a-z][a-z][0-9][a-z]';

/** As a password policy demands: a capital or a sign, besides letters and digits. */
const MEETS_POLICY: Rule = {
  before: WORD_START,
  value: PASSWORD_WORD,
  after: WORD_END,
  unless: NAMES_SOMETHING,
  needs: [...CHOSEN.needs, '[A-Z!#$%^&*]'],
  spares: CHOSEN.spares,
};

const ABOUT_SIGNING_IN: RuleGroup = {
  cues: [...NAME_CUES, ...'login logon user account admin connect sql wpa secure assword'.split(' ')],
  when: HAS_CHOSEN_WORD,
  rules: [MEETS_POLICY],
};

/** No name has a sign such as "!" inside it. */
const WITH_SIGNS: RuleGroup = {
  cues: ['!'],
  when: '[a-z0-9]![a-z0-9]',
  rules: [{ ...MEETS_POLICY, needs: [...CHOSEN.needs, '[A-Za-z0-9]!'] }],
};

/** The options that most programs choose for a password. */
const SHORT_OPTIONS: RuleGroup = {
  cues: [' -'],
  when: HAS_CHOSEN_WORD,
  rules: [
    { ...MEETS_POLICY, before: ` -([pw] *|[a-z]?[pwak] +)["']?`, unless: '(mkdir|cp|grep|systemctl|journalctl) .*$' },
  ],
};

/** Directives and commands put the password last, after a user, a number or an algorithm. */
const LAST_WORD: RuleGroup = {
  cues: [...NAME_CUES, 'login', 'user'],
  when: raw`(${SECRET_NAME}|key|auth|authentication|login|user)["':]?[ \t]`,
  rules: [
    {
      before: raw`[ \t]["']?`,
      value: PASSWORD_WORD,
      after: raw`["');]*[ \t]*$`,
      unless: `${NAMES_SOMETHING}|${OTHER_NAME}|[a-z] *[=:] *["']?$`,
      ...CHOSEN,
    },
  ],
};

/** user:password */
const PAIRS: RuleGroup = {
  cues: [':'],
  when: '[a-z0-9]:[a-z][^ ]{7,}',
  rules: [
    {
      before: raw`(^|[ \t"'=,(])[a-z0-9_.@-]{1,64}:`,
      value: '[a-z0-9!#$%^&*_+?~-]+',
      after: raw`(@[a-z0-9]|["', \t;]|$)`,
      unless: `${NAMES_SOMETHING}|(image|chown|docker|podman|from)[: ].*$`,
      needs: CHOSEN.needs,
      spares: `${CHOSEN.spares}|^[0-9a-f]+$`,
    },
  ],
};

export const BY_LOOKS: readonly RuleGroup[] = [
  RANDOM_WORDS,
  ABOUT_SIGNING_IN,
  WITH_SIGNS,
  SHORT_OPTIONS,
  LAST_WORD,
  PAIRS,
];
