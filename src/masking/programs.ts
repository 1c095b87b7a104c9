// Secrets where particular programs take them: on their command lines, and in their files.
import { anyOf, group, type Rule } from './rule.ts';
import { GENERATED, NAME_CUES, OTHER_NAME, PROSE, QUOTED, SECRET_NAME, WORD } from './words.ts';

const raw = String.raw;

/** An option that takes a secret, in the programs named. */
const option = (programs: string, flag: string, more: Partial<Rule> = {}) =>
  group(programs, {
    before: raw`[ \t"']${flag}`,
    value: WORD,
    spares: '^-',
    matchesCase: true,
    ...more,
  });

export const COMMAND_LINES = [
  option('mysql mariadb 7z unrar', '-p', { spares: '^(rint|ath|erm|rune)' }),
  option('sshpass', '-p *', { unless: '(ssh|scp) .*$' }),
  option('mongo login', '-p +', { spares: '^-|^[0-9]{2,5}(:[0-9]+)?$', unless: '(mkdir|cp|systemctl|journalctl) .*$' }),
  // In any program, -p straight after a user's name. Some take a level, a database or a process there.
  {
    cues: [' -p'],
    rules: [
      {
        before: ` (-[ul]|--user(name)?)[ =]+["']?[a-z0-9][a-z0-9_.@-]{0,64}["']? +-p +`,
        value: WORD,
        unless: '(^|[ /])(mysql[a-z]*|mariadb[a-z-]*) [^|;]*$',
        needs: ['[A-Za-z]'],
        spares: '^-|[=/:]|^(emerg|alert|crit|err|error|warning|notice|info|debug|tcp|udp)($|[.])',
      },
    ],
  },
  // In any program, an option that takes a user and a password together.
  group('--user --login --auth --cred --proxy- --basic', {
    before: `--[a-z-]{0,20}(user|login|auth)[ =]["']?[a-z][a-z0-9_.@-]{0,64}[:%]`,
    value: WORD,
    unless: '(docker|podman|run|exec|chroot|daemon) .*$',
    spares: '^(//|[0-9]{1,5}$|(root|nogroup|nobody|users|www-data|staff)$)',
  }),
  option('--from-literal', '--from-literal[ =]["\']?[A-Za-z0-9_.-]{1,64}=', { unless: 'configmap .*$' }),
  group('--secret', { before: 'set --secret +[^ ]{1,64} +', value: WORD }),
  group('secret pass token', {
    before: '(secrets?|password|token)[ /-][^|;]{0,100}((--body|--value|--secret-string)[ =]| value=)',
    value: WORD,
    unless: '(type|class|id)=.*$',
  }),
  option('useradd usermod', '-p +'),
  option('ssh-keygen', '-[NP] +'),
  option('freerdp', '/p:'),
  option('lftp', '-u +[^ ,]{1,64},'),
  option('-setcookie --oauth2-bearer', '(-setcookie|--oauth2-bearer) +'),
  option('unseal', 'unseal +', GENERATED),
  option('redis-cli valkey-cli', '-a +'),
  option('ldap smbpasswd', '-w *'),
  option('rar', '-hp'),
  option('ipmitool sqlcmd mosquitto_ zip', '-P +'),
  option('snmp', '-[cCAX] +'),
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
  group('chpasswd', { before: raw`echo +["']?[a-z0-9_.-]{1,64}:`, value: raw`[^ "'|]+` }),
  group('<<<', { before: `(passw|cryptsetup|kinit|login|sudo -s|passphrase|-stdin)[^<|;]{0,200}<<< *`, value: WORD }),
  // Piped to a program that reads a password.
  group('echo printf', {
    before: `(echo +(-[ne]+ +)?|printf +(["']?%s[^ ]{0,4} +)?)`,
    value: `(${QUOTED}|[^ "';)|]+)`,
    after: raw`(; *echo [^|]{1,100})?[)]? *\| *(sudo +-s|(sudo +)?([a-z]{0,8}passwd|kinit|cryptsetup|realm|[a-z]+ (login|secret))|[^|]{0,100}(--passphrase|-stdin))`,
    spares: '^[a-z]+:',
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

export const JAAS_USER: Rule = { before: raw`([ \t]|^)user_[a-z0-9_.-]{1,64}=`, value: QUOTED };

export const FILES_OF_ONE_PROGRAM = [
  group('loginmodule', JAAS_USER),
  group('identified', { before: 'identified +(with +[a-z0-9_]+ +)?(by|as) +(password +)?', value: WORD }),
  group('password', { before: 'password for [^ ]{1,100} *= *(password[(])?', value: QUOTED }),
  group('role user', { before: '(alter|create) (role|user) [^;]{1,200} password +e?', value: QUOTED }),
  // Commands and directives that end with a name and its value.
  group('neighbor username mysqladmin nmcli config sentinel header -server ipsec xauth quote', {
    before: raw`${anyOf('neighbor username mysqladmin nmcli configure git.config config(:|.)set [a-z_-]{0,20}header')} [^;|&]{0,100}${SECRET_NAME} +|^ *(ipsec|xauth|quote) ${SECRET_NAME} +|(radius|tacacs)-server key +|sentinel auth-pass [^ ]{1,64} +`,
    value: WORD,
    after: '( +always)?;?$',
    unless: OTHER_NAME,
    spares: PROSE,
  }),
  // A first start that announces a password
  group('password', {
    before: 'password [^:=]{0,80}( is ?:?|generated for [^ ]{1,100}| (set|reset|changed) to:?) +',
    value: '[^ ]+',
    after: '$',
    needs: ['^[^ ]{6,}$', '[^A-Za-z./_-].|[0-9]|.[A-Z]'],
  }),
  // FTP and POP3
  group('pass', {
    before: '(^|[>:] |")PASS ',
    value: '[^ "]+',
    after: '"?$',
    matchesCase: true,
    spares: '[./]|^[Tt]est',
  }),
  // Kickstart
  group('rootpw', { before: '^rootpw( +--[a-z]+)+ +', value: WORD, spares: '^-' }),
  // RabbitMQ, sendmail, monit, NUT, and PPP's chap-secrets
  group('<<"', { before: `${SECRET_NAME}, *<<`, value: QUOTED }),
  group('authinfo:', { before: '"p[:=]', value: '[^"]+' }),
  group('allow', { before: '(^ *|httpd .{0,100} )allow +[a-z][a-z0-9_-]{0,30}:', value: WORD, spares: ':' }),
  group('monitor', { before: '^monitor +[^ ]+ +[0-9]+ +[^ ]+ +', value: WORD }),
  group('*', { before: raw`^"?[a-z][^ \t]*[ \t]+(\*|pptpd|l2tpd)[ \t]+`, value: WORD, after: raw`[ \t]+\*$` }),
  // netrc, fetchmail and nmcli
  group('nmcli', { before: 'connect [^;|&]{1,100} password +', value: WORD }),
  group('machine login user', {
    before: raw`(machine|login|user) +[^ \t:]{1,100} +((there +)?with +)?pass(word)? +`,
    value: WORD,
  }),
  group('community', { before: raw`^[ \t]*(r[ow]community6?|snmp-server community)[ \t]+`, value: WORD }),
  group('createuser', { before: raw`[ \t](md5|sha|sha-[0-9]+|aes|des)[ \t]+`, value: WORD }),
  group('setcredential', { before: '^setcredential=[^:]+:', value: '.+' }),
  // HAProxy
  group('stats', { before: 'stats +auth +[^ :]{1,64}:', value: WORD }),
  // Redis's users, and its log of commands
  group('user', { before: raw`(^|acl set)user [^>]{1,200}>`, value: '[^ ]+' }),
  group('"auth"', { before: '"auth" +("[^"]{1,64}" +)?', value: QUOTED, after: '$' }),
  // ipsec.secrets
  group('psk eap xauth', { before: ': +(psk|eap|xauth) +', value: WORD }),
  // debconf's answers
  group('password', { before: '/[a-z_/-]{0,60}(pass|password)([_-]again|-crypted)? +password +', value: WORD }),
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
