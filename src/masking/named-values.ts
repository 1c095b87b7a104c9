// Secrets that their name gives away, in any format.
import { anyOf, type Rule, type RuleGroup } from './rule.ts';
import {
  CHOSEN,
  DESCRIBING_NAME,
  DOUBTFUL_CUES,
  DOUBTFUL_NAME,
  END_OF_NAME,
  GENERATED,
  LINE_START,
  NAME_CUES,
  OTHER_NAME,
  PROSE,
  QUOTED,
  REST_OF_LINE,
  SECRET_NAME,
  THE_MASK,
  WORD,
} from './words.ts';

const raw = String.raw;

const ASSIGNS = raw`["']?\]?[ \t]{0,40}(=>|:=|\?=|=|:: |:)[ \t]{0,40}`;
const named = (before: string, value: string, after?: string): Rule => ({ before, value, after, unless: OTHER_NAME });

/** What could not be done, in an error whose cause follows. */
const FAILED_STEP = '(error|to|not) (read|get|load|fetch|refresh|obtain)(t?ing)? (the )?[a-z]+:|unexpected token:';
/** A test's verdict, the program passwd, a line of nsswitch.conf, a prompt, and an error. */
const NO_SETTING = raw`(--- pass:|\(passwd:|^passwd:|"password:|${FAILED_STEP})[ \t]*$`;
/** What comes before the name where a server's config sets a variable or a header. */
const DIRECTIVE = raw`((set|setenv|env|option|[a-z]+_param|[a-z_]+_header) +\$?)`;

export const NAMED_VALUES: RuleGroup = {
  cues: [...NAME_CUES, 'login'],
  rules: [
    // <password>X</password>, and <add key="password" value="X"/>
    named(raw`<[a-z0-9_:.-]{0,40}${SECRET_NAME}( [^<>]{0,200})?>(<!\[cdata\[)?`, '[^<]+', '(</|$)'),
    named(raw`${SECRET_NAME}["']?(,? +["']?|,[a-z]{0,12})value["']? *[=:] *`, WORD),
    // A declaration, with a type or a size after the name.
    named(raw`${SECRET_NAME}(\[[0-9]{0,4}\]| *: *&?[a-z]{1,20}| string) *= *`, QUOTED),
    named(`${SECRET_NAME}</(name|key)> *<(value|string)>`, '[^<]+'),
    named(`(name|key)="[a-z0-9_.-]{0,60}${SECRET_NAME}">`, '[^<]+', '</'),
    // A form inside a URL.
    named(`${SECRET_NAME}%3d`, '([^ %&"]|%[013-9a-f]|%2[0-57-9a-f])+'),
    // A user and a password in one value.
    {
      before: `((auth|login)${ASSIGNS}| --?[a-z.-]{0,40}(auth|login) +)["']?[a-z0-9_.@-]{1,64}:`,
      value: raw`[^ \t"'/:]+`,
      spares: '^[0-9]+$',
    },
    // A second password: for the other direction, or typed again.
    named(`pass(word|wd)[_.-]?${anyOf('in out again repeat confirm(ation)?')}${ASSIGNS}`, WORD),
    // JSON inside a JSON string.
    named(raw`${SECRET_NAME}\\": ?\\"`, raw`([^"\\]|\\[^"])+`),
    // Environment="PASSWORD=two words", and Server=db;Password=two words;
    { ...named(`"[a-z0-9_.-]{0,60}${SECRET_NAME}=`, raw`([^"\\]|\\.)+`, '"') },
    named(raw`'[a-z0-9_.-]{0,60}${SECRET_NAME}=`, raw`('\\''|[^'])+`, "'"),
    named(`; ?[a-z]{0,20}${SECRET_NAME}=`, raw`[^;"']*[^;"' ]`, ' *;'),
    // define('DB_PASSWORD', 'X')
    named(raw`\( *["'][a-z0-9_.-]{0,60}${SECRET_NAME}["'], *`, QUOTED),
    // ["token", "X"], which a list of names would fit too.
    { ...named(`${SECRET_NAME}["'], *`, QUOTED), ...GENERATED },
    // login("user", "X")
    {
      before: raw`(login|auth[a-z]{0,10}|credentials?)[ =:]{0,3}[([] *["'][^"']{1,100}["'], *`,
      value: QUOTED,
      after: raw` *[\]).]`,
    },
    // {password, "X"} in Erlang, and a command's words as auditd lists them.
    named(`[{] *[a-z_]{0,40}${SECRET_NAME}, *`, QUOTED),
    named(`="--?[a-z-]{0,40}${SECRET_NAME}" a[0-9]{1,3}=`, WORD),
    // What stands in for a variable that is not set.
    named(raw`${SECRET_NAME}[\]"')]{0,3} *(\|\||\?\?|\?:| or) *`, QUOTED),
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
      spares: `${PROSE}|^[[(]`,
    },
    named(
      raw`(password|passphrase|passwd|psk|[ \t]secret)[ \t]+e?`,
      QUOTED,
      raw`([ \t]*[;,)]|[ \t]*$| +(valid|login|with|super|create|ssl|[{]))`,
    ),
    {
      ...named(raw`${anyOf('requirepass masterauth rootpw bindpw auth_pass insecure-password wpa-psk')}[ \t]+`, WORD),
      spares: '^--[a-z]+$',
    },
    { before: raw`(password|secret|key-string|key) [05789] `, value: WORD, after: '( +(role|privilege) .*)?$' },
    // In Vault, Consul and Nomad, a secret's ID is the secret. Elsewhere it is a name, and no UUID.
    { before: `secret[ _-]?id${ASSIGNS}["']?`, value: '[0-9a-f]{8,}-[0-9a-f-]{27,}' },
    // A directive whose name alone says passphrase takes the rest of the line.
    named(raw`^[ \t]*[a-z_-]{2,40}passphrase[ \t]+`, REST_OF_LINE),
    // A short password straight after its name, where a directive goes on.
    {
      before: raw`${SECRET_NAME}[ \t]+`,
      value: WORD,
      unless: OTHER_NAME,
      needs: ['^[a-z]{4,}[0-9]{2,}$'],
      spares: CHOSEN.spares,
    },
    // A last word that no sentence would have.
    {
      before: '(password|secret) (is )?',
      value: WORD,
      after: ';?$',
      matchesCase: true,
      needs: ['^[^ ]{5,}$', '[A-Z0-9]'],
      spares: GENERATED.spares,
    },
    { before: raw`${SECRET_NAME}[ \t]+(is +)?`, value: WORD, unless: OTHER_NAME, ...GENERATED },
  ],
};

export const PINS: RuleGroup = {
  cues: ['pin'],
  rules: [{ before: `(^|[^a-z])(sim|user|card)?pin(_?code)?${ASSIGNS}["']?`, value: '[0-9]{4,}' }],
};

const NO_SECRETS_NAME = `${DESCRIBING_NAME}|${THE_MASK}${END_OF_NAME}`;

export const DOUBTFUL_VALUES: RuleGroup = {
  cues: DOUBTFUL_CUES,
  rules: [
    { before: `${DOUBTFUL_NAME}${ASSIGNS}`, value: WORD, unless: NO_SECRETS_NAME, ...GENERATED },
    { before: raw`(^|[ \t])--?[a-z-]{0,40}(key|auth)[ \t]+`, value: WORD, unless: NO_SECRETS_NAME, ...GENERATED },
    {
      before: '(pass(word|wd)?|secret|token|api_key)_[a-z0-9_]{1,24}( ?= ?|: )',
      value: WORD,
      unless: NO_SECRETS_NAME,
      needs: ['^[^ ]{6,}$', '[a-z]', '[0-9]|[a-z][A-Z]'],
      spares: '^[a-z]+(-[a-z0-9]+)+$|^(argon2|pbkdf2|sha[0-9])|^[0-9]+[a-z]+$|://',
    },
  ],
};
