// Where secrets stand in a line. The rules run in this order, so the exact ones come before the general ones.
import { BY_LOOKS } from './looks.ts';
import { DOUBTFUL_VALUES, NAMED_VALUES, PINS } from './named-values.ts';
import { BY_POSITION } from './positions.ts';
import { COMMAND_LINES, FILES_OF_ONE_PROGRAM } from './programs.ts';
import { anyOf, group, type RuleGroup } from './rule.ts';
import { GENERATED, NAME_CUES, OTHER_NAME, PROSE, SECRET_NAME } from './words.ts';

const raw = String.raw;

/** Tokens that their issuers mark with a prefix. The prefix stays readable, since it says what kind of token it is. */
const PREFIXED_TOKENS: readonly (readonly [cues: string, prefix: string, rest?: string])[] = [
  ['ghp_ gho_ ghu_ ghs_ ghr_ github_pat_', 'gh[pousr]_|github_pat_'],
  ['glpat- glrt- gldt- glptt- glcbt- glsa_ glc_', 'gl(pat|rt|dt|ptt|cbt)-|gl(sa|c)_'],
  ['xox xapp-', 'xox[abeprs]-|xapp-'],
  ['k_live_ k_test_ whsec_', '[sr]k_(live|test)_|whsec_'],
  ['sk-', 'sk-', '[A-Za-z0-9_-]{24,}'],
  ['akia asia', 'AKIA|ASIA', '[A-Z0-9]{16,}'],
  ['aiza ya29. gocspx-', raw`AIza|ya29\.|GOCSPX-`],
  ['npm_ hf_ gsk_', 'npm_|hf_|gsk_', '[A-Za-z0-9]{30,}'],
  ['pypi-', 'pypi-', 'Ag[A-Za-z0-9_-]{30,}'],
  ['hvs. hvb. hvr.', raw`hv[sbr]\.`],
  ['vault', raw`[sb]\.`, '[A-Za-z0-9]{24,}'],
  ['sg.', raw`SG\.`],
  ['_v1_ dckr_pat_ shpat_ shpss_ lin_api_ tskey-', 'do[opr]_v1_|dckr_pat_|shp(at|ss)_|lin_api_|tskey-'],
  ['age-secret-key-', 'AGE-SECRET-KEY-'],
  ['eyj', 'eyJ', raw`[A-Za-z0-9_-]{8,}(\.[A-Za-z0-9_-]*)*`],
];

const TOKENS = PREFIXED_TOKENS.map(([cues, prefix, value = '[A-Za-z0-9_-]{16,}[A-Za-z0-9_.=-]*']) =>
  group(cues, { before: `(^|[^A-Za-z0-9_-])(${prefix})`, value, matchesCase: true }),
);

const KEYS_AND_HASHES = [
  // A key on one line, as JSON and variables hold it.
  group('-----begin', {
    before: '-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY( BLOCK)?-----',
    value: raw`([a-z0-9+/=\\ :,#]|-[a-z0-9])+`,
    needs: ['[A-Za-z0-9+/]{16,}'],
  }),
  group('ls0tls1crudjti', {
    before: 'LS0tLS1CRUdJTi',
    value: 'B(SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[A-Za-z0-9+/=]+',
    matchesCase: true,
  }),
  group('$', {
    before: raw`(^|[^a-z0-9])\$${anyOf('1 2[abxy]? 5 6 7 8 9 y gy apr1 argon2(id?|d) scrypt pbkdf2[a-z0-9-]{0,10} sha1 p h')}\$`,
    value: '[a-z0-9./$=,+-]{16,}',
  }),
  group('sha} md5} scram-sha-256$ pbkdf2', {
    before: raw`[{](s?sha|s?md5)[}]|scram-sha-256\$|pbkdf2[_.]sha[0-9]{0,3}[$.]`,
    value: '[a-z0-9./$=:+]{16,}',
  }),
  // LDAP and mail servers put the scheme before a password, also where it is none.
  group('plain} crypt} clear} cleartext} sha256} sha512} ntlm}', {
    before: '[{]([A-Z0-9_-]{0,12}(CRYPT|SHA256|SHA512)|PLAIN|CLEAR(TEXT)?|NTLM)[}]',
    value: `[^ :"']+`,
    matchesCase: true,
  }),
  // MySQL
  group('*', { before: `(^|[ |"'])[*]`, value: '[0-9A-F]{40,}', matchesCase: true }),
];

const URLS = [
  group(
    '://',
    // The last "@" ends the password, since people leave one inside it unescaped.
    { before: raw`://[^ \t/:"']{0,100}:`, value: raw`[^ \t"/]+@`, endMark: 1 },
    { before: raw`://[^ \t/:"'@]{0,100}:`, value: raw`[^ \t"@]+`, after: '@[a-z0-9]', spares: '^[0-9]+/|^\\[secret' },
    { before: '://', value: '[a-z0-9_-]{20,}', after: '@', needs: ['[0-9]'] },
    {
      before: anyOf(raw`hooks\.slack\.com/[a-z]+/ discord(app)?\.com/api/webhooks/ api\.telegram\.org/bot hc-ping\.com/
        webhook\.office\.com/webhookb2/`),
      value: '[a-z0-9/:@_-]{16,}',
    },
  ),
  group('@tcp(', {
    before: raw`(^|[ \t"'=])[a-z0-9_.-]{1,64}:`,
    value: raw`[^ \t"']{1,256}@tcp`,
    endMark: '@tcp'.length,
  }),
  group('sqlplus jdbc:oracle expdp impdp', { before: '[ :][a-z0-9_]{1,64}/', value: '[^ @/]+', after: '@' }),
  {
    cues: NAME_CUES,
    rules: [{ before: `[?&][a-z0-9_.-]{0,40}${SECRET_NAME}=`, value: raw`[^ \t"'&]+`, unless: OTHER_NAME }],
  },
  // The link in a mail that resets a password, as an access log has it, and a webhook's.
  group('reset invit verif confirm token hook', {
    before: '/[a-z_-]{0,20}(reset|invit|verif|confirm|token|hook)[a-z_-]{0,20}/',
    value: '[a-z0-9_-]{20,}',
    ...GENERATED,
  }),
  group('sess', { before: '[?&;][a-z_]{0,10}sess(ion)?_?id=', value: '[a-z0-9._-]{16,}' }),
  group('key= sig= signature= code= auth=', {
    before: `[?&][a-z0-9_-]{0,40}${anyOf('key sig signature code auth')}=`,
    value: raw`[^ \t"'&]+`,
    ...GENERATED,
  }),
];

const SCHEMES = anyOf('bearer basic token digest negotiate ntlm apikey api-key key bot oauth splunk ssws');
const TO_END_OF_HEADER = raw`[^ \t"'\\][^"'\\]*`;

const HEADERS = [
  group(
    'authorization',
    { before: raw`authorization[\]"'\\ \t:=>,]{1,8}${SCHEMES}[ \t]+`, value: raw`[^ \t"'\\]+` },
    { before: raw`authorization["']?[ \t]{0,8}[:= ][ \t]{0,8}["']?`, value: raw`[^ \t"'\\]+`, ...GENERATED },
  ),
  group('authorization:', {
    before: 'authorization: *',
    value: raw`[^ \t"'\\]+`,
    after: `(["']|$)`,
    spares: `${PROSE}|^(Bearer|Basic)$`,
  }),
  group('bearer', { before: raw`bearer[ \t]+`, value: '[a-z0-9._~+/=-]+', needs: ['^[^ ]{8,}$', '[0-9]|[a-z][A-Z]'] }),
  group('cookie', { before: raw`cookie["']?:[ \t]{0,8}["']?[a-z0-9_.-]{1,64}=`, value: TO_END_OF_HEADER }),
  group('curl --cookie', { before: ` (-b|--cookie)[ =]["']?[a-z0-9_.-]{1,64}=`, value: raw`[^ \t"']+(; [^ \t"']+)*` }),
];

export const RULES: readonly RuleGroup[] = [
  ...KEYS_AND_HASHES,
  ...URLS,
  ...HEADERS,
  ...COMMAND_LINES,
  ...FILES_OF_ONE_PROGRAM,
  ...BY_POSITION,
  NAMED_VALUES,
  PINS,
  DOUBTFUL_VALUES,
  ...TOKENS,
  ...BY_LOOKS,
];
