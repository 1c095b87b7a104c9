// Where secrets stand in a line. The rules run in this order, so the exact ones come before the general ones.
import { anyOf, type Rule, type RuleGroup } from './rule.ts';
import {
  DESCRIBING_NAME,
  DOUBTFUL_CUES,
  DOUBTFUL_NAME,
  GENERATED,
  LINE_START,
  NAME_CUES,
  OTHER_NAME,
  PROSE,
  QUOTED,
  REST_OF_LINE,
  SECRET_NAME,
  WORD,
} from './words.ts';

const raw = String.raw;
const group = (cues: string, ...rules: Rule[]): RuleGroup => ({ cues: cues.split(' '), rules });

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
  group('bearer', { before: raw`bearer[ \t]+`, value: '[a-z0-9._~+/=-]+', needs: ['^[^ ]{8,}$', '[0-9]|[a-z][A-Z]'] }),
  group('cookie', { before: raw`cookie["']?:[ \t]{0,8}["']?[a-z0-9_.-]{1,64}=`, value: TO_END_OF_HEADER }),
];

/** An option that takes a secret, in the programs named. */
const option = (programs: string, flag: string, more: Partial<Rule> = {}) =>
  group(programs, {
    before: raw`[ \t"']${flag}`,
    value: WORD,
    spares: '^-',
    matchesCase: true,
    ...more,
  });

const COMMAND_LINES = [
  option('mysql mariadb 7z unrar', '-p', { spares: '^(rint|ath|erm|rune)' }),
  option('sshpass', '-p *', { unless: '(ssh|scp) .*$' }),
  option('mongo login', '-p +', { spares: '^-|^[0-9]{2,5}(:[0-9]+)?$', unless: '(mkdir|cp|systemctl|journalctl) .*$' }),
  option('redis-cli valkey-cli', '-a +'),
  option('ldap', '-w *'),
  option('ipmitool sqlcmd mosquitto_ zip', '-P +'),
  option('snmp', '-[cAX] +'),
  option('openssl', '(-k +|pass:)'),
  option(
    'curl wget http smbclient',
    raw`(-[a-zA-Z]{0,6}[uU] *|--(proxy-)?user[ =]|--auth[ =])["']?[^ \t:%"'/]{0,64}[:%]`,
    { spares: '^(//|[0-9]{1,5}$)' },
  ),
  group('htpasswd', {
    before: 'htpasswd +(-[a-z]*n[a-z]*b[a-z]*|-[a-z]*b[a-z]*n[a-z]*|-[a-z]*b[a-z]* +[^ ]{1,200}) +[^ ]{1,64} +',
    value: WORD,
  }),
  group('rabbitmqctl', { before: '(add_user|change_password) +[^ ]{1,64} +', value: WORD }),
  group('chpasswd', { before: raw`echo +["']?[a-z0-9_.-]{1,64}:`, value: raw`[^ "'|]+` }),
  group('sudo --stdin --password-stdin', {
    before: 'echo +(-n +)?',
    value: WORD,
    after: raw` *\| *(sudo +-s|passwd|[a-z]+ login)`,
  }),
  {
    cues: NAME_CUES,
    rules: [
      {
        before: raw`(^|[ \t"'])--?[a-z0-9_.-]{0,40}${SECRET_NAME}([ \t]+|["'], *)`,
        value: WORD,
        unless: `${OTHER_NAME}|--no-[a-z-]* +$`,
        spares: '^[-<>|&]',
      },
    ],
  },
];

const ASSIGNS = raw`["']?\]?[ \t]{0,40}(=>|:=|\?=|=|:: |:)[ \t]{0,40}`;
const named = (before: string, value: string, after?: string): Rule => ({ before, value, after, unless: OTHER_NAME });

/** A test's verdict, the program passwd, a line of nsswitch.conf, and a prompt. */
const NO_SETTING = raw`(--- pass:|\(passwd:|^passwd:|"password:)[ \t]*$`;
/** What comes before the name where a server's config sets a variable or a header. */
const DIRECTIVE = raw`((set|setenv|env|option|[a-z]+_param|[a-z_]+_header) +\$?)`;

const NAMED_VALUES: RuleGroup = {
  cues: NAME_CUES,
  rules: [
    // <password>X</password>, and <add key="password" value="X"/>
    named(raw`<[a-z0-9_:.-]{0,40}${SECRET_NAME}( [^<>]{0,200})?>(<!\[cdata\[)?`, '[^<]+', '(</|$)'),
    named(raw`${SECRET_NAME}["']?,? +["']?value["']? *[=:] *`, WORD),
    named(`${SECRET_NAME}</(name|key)> *<(value|string)>`, '[^<]+'),
    // JSON inside a JSON string.
    named(raw`${SECRET_NAME}\\": ?\\"`, raw`([^"\\]|\\[^"])+`),
    // Environment="PASSWORD=two words", and Server=db;Password=two words;
    { ...named(`"[a-z0-9_.-]{0,60}${SECRET_NAME}=`, raw`([^"\\]|\\.)+`, '"') },
    named(raw`'[a-z0-9_.-]{0,60}${SECRET_NAME}=`, raw`('\\''|[^'])+`, "'"),
    named(`; ?[a-z]{0,20}${SECRET_NAME}=`, raw`[^;"']+`, ';'),
    // define('DB_PASSWORD', 'X')
    named(raw`\( *["'][a-z0-9_.-]{0,60}${SECRET_NAME}["'], *`, QUOTED),
    // YAML and INI, where a value may hold spaces. A shell's assignment has its name in capitals, and ends at one.
    {
      before: raw`${LINE_START}[a-z0-9_.-]{0,60}${SECRET_NAME}([ \t]*:[ \t]+|[ \t]+=[ \t]*)`,
      value: REST_OF_LINE,
      unless: `${OTHER_NAME}|${NO_SETTING}`,
    },
    {
      before: raw`^[ \t]*[a-z0-9_.-]{0,60}${SECRET_NAME}=`,
      value: REST_OF_LINE,
      unless: OTHER_NAME,
      matchesCase: true,
      spares: ' [a-z_]+=',
    },
    // Anywhere in a line. After a colon and a space, a sentence may go on.
    {
      ...named(`${SECRET_NAME}${ASSIGNS}`, WORD),
      unless: raw`${OTHER_NAME}|${NO_SETTING}|[a-z](:|=)[ \t]+$`,
      spares: '^[=:]',
    },
    { ...named(raw`${SECRET_NAME}:[ \t]+`, WORD), unless: `${OTHER_NAME}|${NO_SETTING}`, spares: PROSE },
    // requirepass X
    {
      ...named(raw`${LINE_START}${DIRECTIVE}?[a-z0-9_.-]{0,60}${SECRET_NAME}[ \t]+`, WORD, raw`;?[ \t]*(#.*)?$`),
      spares: PROSE,
    },
    named(
      raw`(password|passphrase|passwd|psk|[ \t]secret)[ \t]+e?`,
      QUOTED,
      raw`([ \t]*[;,)]|[ \t]*$| +(valid|login|with|super|create|ssl))`,
    ),
    named(raw`${anyOf('requirepass masterauth rootpw bindpw auth_pass insecure-password wpa-psk')}[ \t]+`, WORD),
    { before: raw`(password|secret|key-string|key) [05789] `, value: WORD, after: '( +(role|privilege) .*)?$' },
    { before: raw`${SECRET_NAME}[ \t]+(is +)?`, value: WORD, unless: OTHER_NAME, ...GENERATED },
  ],
};

const DOUBTFUL_VALUES: RuleGroup = {
  cues: DOUBTFUL_CUES,
  rules: [
    { before: `${DOUBTFUL_NAME}${ASSIGNS}`, value: WORD, unless: DESCRIBING_NAME, ...GENERATED },
    { before: raw`(^|[ \t])--?[a-z-]{0,40}(key|auth)[ \t]+`, value: WORD, unless: DESCRIBING_NAME, ...GENERATED },
    {
      before: '(pass(word|wd)?|secret|token|api_key)_[a-z0-9_]{1,24}=',
      value: WORD,
      unless: DESCRIBING_NAME,
      needs: ['^[^ ]{6,}$', '[0-9]', '[A-Za-z]'],
    },
  ],
};

const FILES_OF_ONE_PROGRAM = [
  group('identified', { before: 'identified +(with +[a-z0-9_]+ +)?(by|as) +(password +)?', value: WORD }),
  // netrc and fetchmail
  group('machine login user', {
    before: raw`(machine|login|user) +[^ \t:]{1,100} +((there +)?with +)?password +`,
    value: WORD,
  }),
  group('community', { before: raw`^[ \t]*(r[ow]community6?|snmp-server community)[ \t]+`, value: WORD }),
  group('createuser', { before: raw`[ \t](md5|sha|sha-[0-9]+|aes|des)[ \t]+`, value: WORD }),
  group('setcredential', { before: '^setcredential=[^:]+:', value: '.+' }),
  // HAProxy
  group('stats', { before: 'stats +auth +[^ :]{1,64}:', value: WORD }),
  // Redis's users, and its log of commands
  group('user', { before: raw`^user [^>]{1,200}>`, value: '[^ ]+' }),
  group('"auth"', { before: '"auth" +("[^"]{1,64}" +)?', value: QUOTED, after: '$' }),
  // ipsec.secrets
  group('psk eap xauth', { before: ': +(psk|eap|xauth) +', value: WORD }),
  // debconf's answers
  group('password', { before: '/[a-z_/-]{0,60}(pass|password)(_again|-again)? +password +', value: WORD }),
  group(
    ':',
    // .pgpass, and Postfix's sasl_passwd
    {
      before: raw`^[a-z*/][a-z0-9*/._-]*:([0-9]{4,5}|\*):[a-z0-9*_-]+:[a-z*][a-z0-9*_.@-]*:`,
      value: raw`[^ \t/][^ \t]*`,
      after: '$',
      spares: ':.*:',
    },
    { before: raw`^[0-9.]{7,15}:([0-9]{4,5}|\*):[a-z0-9*_-]+:[a-z*][a-z0-9*_.@-]*:`, value: raw`[^ \t]+`, after: '$' },
    { before: raw`^(\[[a-z0-9.-]+\](:[a-z0-9]+)?|smtp[a-z0-9.:-]+)[ \t]+[^ \t:]+:`, value: raw`[^ \t]+`, after: '$' },
  ),
  // PgBouncer's users
  group('" "', { before: '^"[a-z0-9_.@-]+" +', value: QUOTED, after: '$' }),
];

/** A line of nothing but random characters is a token's own file, or part of a key whose start is out of sight. */
const LONE_WORD: RuleGroup = {
  cues: [],
  rules: [
    {
      before: raw`^([0-9]+[:\t])?[ \t]*`,
      value: '[a-z0-9+/_-]{24,}=*',
      after: '$',
      needs: ['[a-z]', '[A-Z][^A-Z]*[A-Z]', '[0-9][A-Za-z+/]+[0-9]'],
      spares: '[a-z]{4,}[_-][a-z]{4,}[_-]',
    },
  ],
};

export const RULES: readonly RuleGroup[] = [
  ...KEYS_AND_HASHES,
  ...URLS,
  ...HEADERS,
  ...COMMAND_LINES,
  ...FILES_OF_ONE_PROGRAM,
  NAMED_VALUES,
  DOUBTFUL_VALUES,
  ...TOKENS,
  LONE_WORD,
];
