// What the rules know about names and values.
import { anyOf } from './rule.ts';

const raw = String.raw;

const KINDS_OF_KEY = anyOf(`
  api access secret private priv auth app master encryption encrypt crypt enc signing sign licen[sc]e shared account
  client session admin service subscription webhook deploy unseal recovery jwt hmac storage write consumer
  activation authentication decryption validation cipher db`);

const SECRET_WORDS = anyOf(`
  pass(word|wd|phrase|code|wort)?s? pwd? secrets? token psk credentials? salt pepper ${KINDS_OF_KEY}[_.-]?keys?
  kennwort masterauth community key[_-]?base (basic|cli|http|proxy)_auth wep_key authtok creds pass(nt|lm|ntlmv2)`);

/** The end of a name whose value is a secret, as in DB_PASSWORD, apiKey or token2. */
export const SECRET_NAME = `${SECRET_WORDS}([_.-]?${anyOf('[0-9] b64 base64 hash hex sha[0-9]+_hex crypted encrypted value string plain data prod(uction)? dev staging test old new')})?`;

/** The end of a name whose value may be a secret, as in STRIPE_KEY or PASSWORD_PROD. */
export const DOUBTFUL_NAME = `${anyOf('pass secret token key auth _pat sig signature session(_?id)? cookie encrypt login')}[a-z0-9_.-]{0,24}`;

export const NAME_CUES = 'pass pw secret token psk cred salt pepper key auth community kennwort'.split(' ');
export const DOUBTFUL_CUES = 'pass secret token key auth _pat sig session cookie encrypt login'.split(' ');

export const THE_MASK = raw`\[secret`;
export const END_OF_NAME = raw`[\]"'\\ \t:=>,(?-]*$`;

/** Names that end like a secret's, and are not. */
export const OTHER_NAME = `${anyOf(`
  (by|com|sur|tres|over|under|multi|first|second|single|low|high|ask)[_-]?pass (proxy|cgi|wsgi|grpc|memcached)_?pass
  (^|[^a-z])(no|ask|use|show|allow|permit|require|empty|change|has|is|skip|check)[_-]?(empty)?pass(wd|word)s?
  ch(g)?passwd /(g)?passwd (next|page|continuation)[_-]?token (existing|pull)[_-]?secrets? (load|set|import|condition)credential
  ask[a-z-]{0,10}-pass update_password ${THE_MASK}`)}${END_OF_NAME}`;

/** Names that say what a secret is like, or where it is. */
export const DESCRIBING_NAME = `(${anyOf(`
  pub(lic)?[_.-]?key[a-z_-]* host_?keys? (sort|cache|primary|foreign|partition|idempotency|gpg)[_.-]?key
  author(s|ity)? keyboard[a-z_]* keymap keywords? signal signed[a-z_-]* passed passive`)}|${anyOf(`
  file path dir url uri endpoint name ids? type method mode algo(rithms?)? encryption format ref fingerprint version
  time(out)? ttl _at expir[a-z]* length size prefix header user(name)? host server provider class ciphers? arn`)})${END_OF_NAME}`;

export const DOUBLE_QUOTED = raw`"([^"\\]|\\.)*"?`;
/** With a quote inside it as SQL, PHP and the shell write one. */
export const SINGLE_QUOTED = raw`'('\\''|''|\\.|[^'\\])*'?`;
export const BARE_WORD = raw`[^ \t"']([^ \t"']|["'][a-z0-9!@#$%^&*_+=-])*`;
export const QUOTED = raw`(${DOUBLE_QUOTED}|\$?${SINGLE_QUOTED})`;
export const WORD = `(${QUOTED}|${BARE_WORD})`;
/** Up to a comment, or to the end of the line. */
export const REST_OF_LINE = raw`(${QUOTED}|[^ \t"'#][^ \t]*([ \t]+[^ \t#\\][^ \t]*)*|#[^ \t]+)`;

/** Where a setting can start: after indentation, a comment sign, a diff's mark, or what grep puts before a line. */
export const LINE_START = raw`^([^ \t:]{0,200}:[0-9]+:|/[^ \t:]{0,200}:|[0-9]+[:\t-])?[ \t#;+<>-]*`;

const IN_FOLDER = '[A-Za-z0-9_.@~+-]*/[A-Za-z0-9_./@~+-]*';
const FILE = '[A-Za-z0-9_@~+-]*[./][A-Za-z0-9_./@~+-]*';

/** What grep and `cat -n` put before a line of a file. The first that fits counts, unless the line starts with a time. */
export const LINE_LABELS = [
  `^${FILE}:[0-9]+:`,
  `^${FILE}-[0-9]+-`,
  raw`^${IN_FOLDER}\.[a-z]+-`,
  `^${IN_FOLDER}:`,
  raw`^([0-9]+[:-]| *[0-9]+\t)`,
];
export const STARTS_WITH_TIME = '^[0-9]+[:-][0-9][0-9][:-]';

/** For a value that only its looks give away: a long word with letters and digits that is no name, path or address. */
export const GENERATED = {
  needs: ['^[^ ]{8,}$', '[A-Za-z]', '[0-9]|[a-z][A-Z][A-Z]+[a-z]'],
  spares: anyOf(raw`
    ^[A-Za-z]+[0-9]{0,5}([_.:/@,+-]([A-Za-z]+[0-9]{0,3}|[0-9]+))+[.:)]?$ ^[a-z]+:// \.[a-z]{2,4}$ ^SHA256: ^0x
    ^[0-9-]+T[0-9:] ^(ed|ED|x|X)25519 ^[a-z_-]+[(=][^=]`),
};

export const PASSWORD_WORD = '[a-z0-9!#$%^&*_@+?~.-]{8,}';

/** Words that end in a number by nature. */
const NUMBERED = anyOf(`
  [Ss]ha [Aa]es [Rr]sa [Ee]d [Cc]urve [Cc]ha [Pp]oly [Bb]ase [Uu]tf [Ii]nt [Ff]loat [Ww]in [Pp]kcs [Aa]md [Aa]r(m|ch) nistp
  secp [Gg]roup modp ecp [Xx] [Vv] [Rr]fc [Ll]ib [A-Z][A-Z]`);

/**
 * For a password that a person chose: letters with a number at their end, or digits in place of letters. A key in hex
 * counts too. A file, a host, an algorithm and a numbered name such as "worker-12" do not.
 */
export const CHOSEN = {
  needs: [
    '^[^ ]{8,}$',
    '[a-z]{3,}.*[0-9][0-9!#$%^&*?]+$|[a-z][!#$%^&*][A-Za-z0-9]*[0-9]|[a-z][0134][a-z]+[0134][a-z]|^[A-Z][a-z]{3,}[0-9]+[a-z]+$|^[0-9a-f]{32,}$',
  ],
  spares: raw`\.[A-Za-z0-9]|[0-9]\.$|${NUMBERED}[_-]?[0-9]+([_-]|$)|-[0-9]+$|[0-9]-|-[a-z]?[0-9]|^[-$%#&]|%[0-9A-F][0-9A-F]`,
};

const SETTINGS = anyOf(raw`
  yes no true false on off none null nil undefined ~ 0 1 -1 x \*+ !+ \.\.\. required requisite optional sufficient include
  enabled? disabled? auto always never ask prompt default any all md5 sha(1|256|512) scram-sha-256 yescrypt bcrypt
  [45]0[0-4] (VAR|var)?(CHAR|char)\([0-9]+\) TEXT text &?str(ing)? bytes bool(ean)? int hidden [|>][0-9+-]* [{[(\\=#] [0-9]+/(tcp|udp) \[[a-z]+=[a-z0-9]+ \[\] [{][}] \(?(null|none|empty|unset)\)`);

/** What a log or a comment goes on with after "password:". */
const MESSAGE_WORDS = anyOf(`
  a an the is was has not no cannot can could must will for to of in if and or with from expired expires invalid missing
  incorrect wrong failed failure error unable unexpected unknown permission access connection authentication unauthorized
  denied rejected accepted changed unchanged updated created deleted revoked refreshed renewed reset required found
  mismatch timeout context signature open read file files compat command policy bad too ok
  verified valid loaded saved set empty provided received issued rotated settings options hash raise return`);

const REFERENCES = anyOf(raw`
  \$[A-Z_][A-Z0-9_]* \$[a-z_]+ \$[0-9] \$[{][A-Za-z_][A-Za-z0-9_.]*(:?[?].*|:?-)?[}]? %[A-Za-z_]+%? <[A-Za-z_-]+> \$?[{][{].* \$\(.* <%.*
  %[({].* [{][a-z_]*[}] (process\.env|var|local|self|this|config|settings|os\.environ|env|args)[.:][A-Za-z_.]+`);

const PATHS = raw`(file:|@)?(/${anyOf('etc run var home usr opt srv root tmp dev mnt data proc s?bin lib app')}(/[^ ]*)?|(~|\.\.?|%[a-z]|\$[{]?[A-Z_]+[}]?)/[A-Za-z0-9_./@-]*|(/[a-z_.-]+)+/?)`;

const CALL = raw`[A-Za-z_][A-Za-z_.:]*[([](["'$].*|[\])]|[a-z_., ]{4,}[\])])`;

const capitalised = (words: string) =>
  words.replace(/([(|])([a-z])/g, (_, start, letter) => `${start}[${letter}${letter.toUpperCase()}]`);

/** Values that are no secret whatever their name: a switch, a path, or a reference to the secret. */
export const HARMLESS = `^(${[
  raw`(${capitalised(SETTINGS)}|YES|NO|TRUE|FALSE|ON|OFF|NULL|ALL|${REFERENCES}|${PATHS}|${CALL})[\])}.:,;]*$`,
  // The sources that nsswitch.conf lists after "passwd:".
  '(files|compat)( |$)',
  '!(vault|secret|include|env|Ref|Sub)( |$)',
].join('|')})`;

export const PROSE = `^${capitalised(MESSAGE_WORDS)}[.,:]?$`;

/** A value that is masked already. Passing over it lets text be masked twice. */
export const MASKED = raw`^["']?\[secret\]($|[\] \t"'&;,)}<@\\])`;
