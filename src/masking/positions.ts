// Secrets that only their position marks: a field of a record, or an operand of a command or a directive.
import { anyOf, group, type Rule, type RuleGroup } from './rule.ts';
import { CHOSEN, PASSWORD_WORD, PROSE, QUOTED, SECRET_NAME, WORD } from './words.ts';

const raw = String.raw;

const OPERAND = raw`("[^"]{0,100}"|'[^']{0,100}'|[^ \t"'-][^ \t]{0,100})[ \t]+`;

/** These commands and directives take a secret after so many other operands. */
const operand = (names: string, skipped: number, more: Partial<Rule> = {}): RuleGroup =>
  group(names, {
    before: raw`(^|[ \t/#])${anyOf(names)}[ \t]+${OPERAND.repeat(skipped)}`,
    value: WORD,
    spares: `${PROSE}|^[-<>|&]`,
    ...more,
  });

const OPERANDS = [
  operand('wpa_passphrase radtest trapsink trap2sink informsink authcommunity add_user change_password basicauth', 1),
  operand('com2sec com2sec6', 2),
  operand('radtest', 4),
  group('register', { before: `ctl register +${OPERAND}${OPERAND}`, value: WORD }),
  // A subcommand that sets a password takes it last.
  group('password passwd', {
    before: raw`([a-z]:password| (reset|set|change)-[a-z-]{0,20}passw(or)?d) +(${OPERAND})?`,
    value: WORD,
    after: '$',
    spares: `${PROSE}|^[-/<>|&]`,
  }),
  group('socks http', {
    before: raw`^(socks[45]|http)[ \t]+[0-9.]{7,15}[ \t]+[0-9]{2,5}[ \t]+${OPERAND}`,
    value: WORD,
  }),
  group('isakmp pragma', {
    before: '(isakmp key|pragma (re)?key *=) *',
    value: WORD,
    after: '( +(address|hostname) |;|$)',
  }),
  // IMAP and IRC
  group('login oper identify', {
    before: '(^([A-Za-z]?[0-9]{1,5} LOGIN|OPER) [^ ]{1,100}|:IDENTIFY) ',
    value: WORD,
    after: '$',
    matchesCase: true,
  }),
  group('wifi:', { before: 'wifi:[^ ]{0,200};p:', value: '[^;]+' }),
  group('users', { before: '^users [^ :]{1,64}:(cl|cr|nt):', value: WORD }),
  group('net', { before: `(^| )net user ${OPERAND}`, value: WORD, spares: '^[-/*]' }),
  operand('wireless-key authentication-key', 0, { after: ';?$' }),
  group('option', { before: raw`^[ \t]*option key[0-9]? +`, value: QUOTED }),
  group('connect', { before: 'connect to [^ ]{1,64} user [^ ]{1,64} using +', value: WORD }),
  // GRUB
  group('password', { before: '^password +(root|admin|grub[a-z]{0,10}) +', value: WORD, after: '$' }),
  // Redis, and the logins of mail protocols.
  group('auth', {
    before: '(^|[>:] )AUTH +(PLAIN +|[a-z][a-z0-9_-]{0,30} +)?',
    value: '[^ ]+',
    after: '$',
    matchesCase: true,
    needs: ['[a-z]'],
    spares: PROSE,
  }),
  // The keys of ntpd and chrony, and the seeds of one-time passwords.
  group('md5 sha aes', {
    before: raw`^[0-9]{1,5}[ \t]+(md5|sha[0-9]{1,3}|aes[a-z0-9]{0,8})[ \t]+`,
    value: '[^ ]+',
    after: ' *(#.*)?$',
  }),
  {
    cues: [' m ', '\tm\t'],
    rules: [{ before: raw`^[0-9]{1,5}[ \t]m[ \t]+`, value: '[^ ]+', after: ' *(#.*)?$', needs: ['[A-Za-z][0-9]'] }],
  },
  // A router's numbered keys, for OSPF and NTP.
  group('-key', {
    before: '(message-digest|authentication)-key [0-9]{1,10} (md5|sha[0-9]{0,3}) +([037] +)?',
    value: WORD,
  }),
  group('hotp', { before: raw`^hotp[^ \t]{0,10}[ \t]+${OPERAND}[^ \t]{1,20}[ \t]+`, value: '[0-9a-f]+' }),
  group('::add-mask::', { before: '::add-mask::', value: `[^"']+` }),
  group('hmac-', { before: 'hmac-[a-z0-9]{3,8}:[a-z0-9._-]{1,64}:', value: '[a-z0-9+/=]+' }),
  group('assword', { before: `assword[^|]{0,20} send +(-- +)?`, value: QUOTED }),
];

const ACCOUNT = '[a-z*][a-z0-9*._@-]{0,64}';
const ADDRESS = raw`[0-9]{1,3}\.[0-9.]{5,11}`;
/** With a capital and a digit. Where the record's shape says that it is a password, that is enough. */
const MIXED = { needs: ['[A-Z]', '[a-z]{3,}', '[0-9]'], spares: raw`\.[A-Za-z]` };

const RECORDS: readonly RuleGroup[] = [
  {
    cues: [':'],
    when: ':[^ :]+$',
    rules: [
      // user:password, perhaps after a host or a label.
      { before: raw`^(${ACCOUNT}(:|[ \t]+))?${ACCOUNT}:`, value: PASSWORD_WORD, after: '$', ...MIXED },
      // Exim: a mail server, an address and its password.
      {
        before: raw`^[a-z*][a-z0-9*.-]{0,64}:[a-z0-9._-]{1,64}@[a-z0-9.-]{1,64}:`,
        value: '[^ /:]+',
        after: '$',
        spares: '^[0-9]+$',
      },
      // A user, perhaps a realm, and a hash.
      {
        before: `^${ACCOUNT}:([a-z][a-z0-9 ._-]{0,64}:)?`,
        value: '[0-9a-f]{32,}',
        after: '$',
        unless: '(sha[0-9]*|md5|id|digest|hash|sum|commit|key):$',
      },
    ],
  },
  // The shadow file with a hash that has no prefix, and Samba's.
  {
    cues: [':'],
    when: '^[^ ]*:[0-9]+:|@|client_send',
    rules: [
      { before: `^${ACCOUNT}:!?`, value: '[a-z0-9./]{13,}', after: ':[0-9]+:[0-9]*:' },
      { before: `^${ACCOUNT}:[0-9]{1,10}:`, value: '[0-9a-fx]{32,}:[0-9a-f]{32,}' },
      // SIP's and other addresses that have no scheme.
      {
        before: `(^|[ =>"'])[a-z0-9._-]{1,64}:`,
        value: raw`[^ \t"'/:@]{4,}`,
        after: raw`@([a-z0-9-]+\.[a-z0-9.-]+[:/]|[a-z]+[(])`,
        unless: '(mailto|sips?|xmpp|acct|smtp|rfc822|image|from|to)[: ].*$',
      },
      { before: '^ *client_send *= *: *[^ :]{1,100} *: *', value: '.+' },
    ],
  },
  // Kubernetes' file of tokens.
  group('system:', { before: '^', value: '[a-z0-9.-]{16,}', after: ',[^,]+,[^,]+,"?system:' }),
  // PPP and IPsec: who, perhaps where, the secret, and perhaps an address.
  {
    cues: [],
    when: raw`^[^ \t]+[ \t]+([^ \t]+[ \t]+)?[^ \t]+([ \t]+(\*|[0-9.]+))?$`,
    rules: [
      { before: raw`^"?${ACCOUNT}"?[ \t]+\*[ \t]+`, value: QUOTED },
      {
        before: raw`^"?${ACCOUNT}"?[ \t]+${ACCOUNT}[ \t]+`,
        value: PASSWORD_WORD,
        after: raw`[ \t]+(\*|${ADDRESS})$`,
        ...MIXED,
      },
      {
        before: raw`^${ADDRESS}[ \t]+`,
        value: PASSWORD_WORD,
        after: '$',
        ...CHOSEN,
        needs: [...CHOSEN.needs, '[A-Z]'],
      },
    ],
  },
];

const TEXT_ARGUMENT = `["'][^"']{0,200}["'], *`;

/** In a program's source. */
const CALLS = [
  group('set with', { before: `(set|with)[a-z_]{0,20}${SECRET_NAME} *[(] *`, value: QUOTED, after: ' *[).]' }),
  group('bind', { before: `bind[a-z_]{0,4} *[(] *["'](cn|uid)=[^"']{1,200}["'], *`, value: QUOTED }),
  // A database's client takes a place, a user and the password.
  group('new sql connect', {
    before: `(new [a-z_.]{0,30}(sql|sequel|connect|client|pdo|db)[a-z_]{0,20}|_p?connect|connect|connection) *[(] *${TEXT_ARGUMENT}${TEXT_ARGUMENT}`,
    value: QUOTED,
  }),
];

export const BY_POSITION: readonly RuleGroup[] = [...OPERANDS, ...RECORDS, ...CALLS];
