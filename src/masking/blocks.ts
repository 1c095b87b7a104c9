// Secrets that stand on the lines after their name. The first block that a line opens is the one that counts.
import { JAAS_USER } from './programs.ts';
import type { Block, Rule } from './rule.ts';
import { CHOSEN, GENERATED, NAME_CUES, OTHER_NAME, PASSWORD_WORD, REST_OF_LINE, SECRET_NAME, WORD } from './words.ts';

const raw = String.raw;

const INDENT = raw`^[ \t]*`;
const WHOLE_LINE: Rule = { before: INDENT, value: raw`[^ \t].*` };
const AFTER_USER: Rule = { before: `${INDENT}(- +)?["']?[a-z0-9_.-]{1,64}:`, value: raw`[^ \t].*` };
const NAME = `${SECRET_NAME}["']?`;

/** The last word alone, since a log puts a time and a name before each line of a key. */
const BASE64_AT_END: Rule = {
  before: '([^a-z0-9+/=]|^)',
  value: '[a-z0-9+/=]+',
  after: raw`(\\n)?["',; +\\]*$`,
  needs: ['[^ ]{16,}|=$|^[^ ]*[a-z][^ ]*[A-Z0-9]'],
};

export const BLOCKS: readonly Block[] = [
  {
    cues: ['-----begin'],
    opens: raw`-----begin [a-z0-9 ]{0,20}(private|static) key[a-z0-9 ]{0,10}-----(\\n)?["', +\\]*$`,
    closes: '-----end',
    maxLines: 1000,
    rule: BASE64_AT_END,
  },
  {
    cues: ['-----begin'],
    opens: '-----begin [a-z0-9 ]{0,20}(certificate|public key|signature)[a-z ]{0,10}-----$',
    closes: '-----end',
    maxLines: 200,
  },
  { cues: ['private-lines'], opens: '^private-lines:', closes: '^private-mac:', maxLines: 100, rule: BASE64_AT_END },
  // Lines of user:password for chpasswd, from cloud-init or a here-document.
  {
    cues: ['chpasswd'],
    opens: '^ *chpasswd:( +[|][+-]?)? *$',
    isIndented: true,
    closes: 'password:',
    rule: AFTER_USER,
  },
  { cues: ['chpasswd'], opens: 'chpasswd[^<]{0,40}<<[^<]+$', closes: '^[^:]*$', maxLines: 100, rule: AFTER_USER },
  // JAAS, as Kafka lists its users.
  { cues: ['loginmodule'], opens: 'loginmodule +required[^;]*$', closes: ';', maxLines: 100, rule: JAAS_USER },
  // YAML: a block of text, and a value or a list on the next lines.
  {
    cues: NAME_CUES,
    opens: raw`${NAME}: +([!&][a-z0-9!_-]+ +)?[|>][0-9+-]*[ \t]*(#.*)?$`,
    unless: OTHER_NAME,
    isIndented: true,
    rule: WHOLE_LINE,
  },
  {
    cues: NAME_CUES,
    opens: raw`${NAME}:[ \t]*$`,
    unless: '(secrets|credentials):',
    isIndented: true,
    closes: ':( |$)',
    rule: { before: `${INDENT}(- +)?`, value: REST_OF_LINE, spares: ':( |$)', after: raw`[ \t]*(#.*)?$` },
  },
  // Kubernetes: a Secret's values, and a variable's.
  {
    cues: ['stringdata:'],
    opens: '^ *stringdata: *$',
    isIndented: true,
    rule: { before: '^ *([a-z0-9_.-]+: +)?', value: REST_OF_LINE },
  },
  {
    cues: ['data:'],
    opens: '^ *data: *$',
    isIndented: true,
    rule: { before: ': +', value: '[a-z0-9+/]{6,}=*', after: '$', needs: ['=$|[A-Z0-9][a-z]*[A-Z]'] },
  },
  {
    cues: NAME_CUES,
    opens: `(name|key)"?: +["']?[a-z0-9_.-]{0,60}${NAME},?$|${SECRET_NAME}</(name|key)>$`,
    unless: OTHER_NAME,
    maxLines: 1,
    rule: { before: `${INDENT}("?value"?: +|<(value|string)>)`, value: '[^<]+' },
  },
  {
    cues: NAME_CUES,
    opens: raw`${INDENT}<[a-z0-9_:.-]{0,40}${SECRET_NAME}( [^<>/]{0,200})?>[ \t]*$`,
    closes: '<',
    maxLines: 100,
    rule: { before: INDENT, value: raw`[^ \t<][^<]*` },
  },
  // A string of several lines, in TOML, Python, a shell or HCL.
  {
    cues: NAME_CUES,
    opens: `${NAME} *[=:] *("""[^"]*|'''[^']*|"[^"]*|'[^']*)$`,
    unless: raw`["'][^"'=]*${SECRET_NAME} *[=:] *["']`,
    closes: `["']`,
    maxLines: 100,
    rule: { before: INDENT, value: raw`[^ \t"'][^"']*` },
  },
  {
    cues: NAME_CUES,
    opens: `${NAME} *= *<<[-~]?["']?[a-z]+["']?$`,
    closes: raw`${INDENT}(eo[a-z]+|end)$`,
    maxLines: 100,
    rule: { ...WHOLE_LINE, spares: '^(EO[A-Z]+|END)$' },
  },
  // A line that goes on after a backslash, or in brackets.
  {
    cues: NAME_CUES,
    opens: raw`${NAME}( *[=:])? *\\$`,
    unless: OTHER_NAME,
    maxLines: 1,
    rule: { before: INDENT, value: WORD, spares: '^-' },
  },
  {
    cues: NAME_CUES,
    opens: raw`${NAME} *[=:] *[[(]$`,
    closes: raw`[\])]`,
    maxLines: 100,
    rule: { before: INDENT, value: WORD, ...GENERATED },
  },
  // A section that is named after its secret, as a variable is in Terraform.
  {
    cues: NAME_CUES,
    opens: raw`${NAME}[ =:]*[{]$`,
    unless: '(secrets|credentials)[^a-z]*$',
    isIndented: true,
    closes: '[{|<]',
    maxLines: 8,
    rule: { before: `${INDENT}"?(default|value|data|text)"? *[=:] *`, value: WORD },
  },
  // A section whose keys are users.
  {
    cues: ['[admins]', '[users]', '[passwords]'],
    opens: raw`^\[(admins|users|passwords)\]$`,
    closes: raw`^\[`,
    maxLines: 100,
    rule: { before: '^[a-z][a-z0-9.@-]{0,64} *= *', value: '[^ ,]{6,}' },
  },
  // A table with a column of secrets, as CSV or as a database prints it.
  {
    cues: NAME_CUES,
    opens: `^[a-z_ ",|]*[,|][a-z_ "]*${NAME} *([,|][a-z_ ",|]*)?$`,
    closes: '^[^,|+]*$|:( |$)|-----begin',
    maxLines: 1000,
    rule: { before: '[,|][ "]*', value: PASSWORD_WORD, after: '[ "]*([,|]|$)', ...CHOSEN },
  },
  // A sentence that announces a secret on the next line.
  {
    cues: NAME_CUES,
    opens: '(password|passphrase|secret|token|key)( [a-z ]{0,80})?:$',
    unless: 'public|host key',
    maxLines: 1,
    rule: { before: INDENT, value: PASSWORD_WORD, after: '$', ...CHOSEN },
  },
];
