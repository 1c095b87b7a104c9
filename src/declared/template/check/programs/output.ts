// What a program may print, and write to files. Unless more is known, that is anything that it was given.

import { readFile, writeFile } from '../bash/redirects.ts';
import { exported, namedIn } from '../bash/variables.ts';
import { behindPrefix, blur, doubted, filtered, opaque, reformed, retraced } from '../changes.ts';
import type { Shell } from '../shell.ts';
import { allTraces, concat, fixed, holding, isFixed, NUMBER, slice, tracesIn, UNKNOWN, type Word } from '../word.ts';
import { getopt, names, valuesFor } from './getopt.ts';
import { isPlain } from './plain.ts';

/** Command lines that print only digits, or a checksum's. */
const PRINTS_NUMBER = [
  /^(wc( -[clmwL]+)*|nproc.*|pidof .*|seq( [\d\0]+)+|(md5|sha\d+)sum)$/s,
  /^pgrep(?!.* (-\w*[ald]|--(list|delim)))/s,
  /^id -[ugG](?!.* -n)( |$)/,
  /^date (.* )?\+(%[sYmdHMSjuN])+( |$)/s,
  /^stat (-L )?(-c ?|--format[= ]|--printf[= ])(%[sabBdghiouWXYZ]_?)+( -- \S*| \S*)$/s,
  // Given several files, grep prints their names too.
  /^[efz]?grep (?=(.* )?-[a-zA-Z]*c)(?!(.* )?-[a-zA-Z]*[rRH])(-\S* )*\S+( -\S*)*( [^\s*?]+)?$/s,
  /^tr (-dc|-cd|-d -c|-c -d) (0-9|\[:digit:\])(\\n)?$/,
  /^curl (?=.*-\w*o \/dev\/null).*-\w*w %\{(http_code|size_download)\}(\\n)?( |$)/s,
  /^systemctl show (?=.*--value)(?!(.* (-p|--property)){2}).*(-p |--property[= ])(MainPID|NRestarts|ExecMainStatus)( |$)/s,
  /^(docker|podman) (ps|images) (?=(.* )?-a?qa?( |$))/s,
  /^lsof -t /,
];

/** Command lines that print paths, each of which starts as the folder does that they were given. */
const PRINTS_PATHS = /^(find(?!.* -(f?printf|ls|exec|ok))|dirname) /s;
const PRINTS_FULL_PATHS = /^(realpath(?!.* --relative)|readlink -[fem]|mktemp)( |$)/s;
const PASSES_LINES = /^(sort|uniq|tac|(head|tail)(?!.* (-c|--bytes))|[ef]?grep(?!.* (-\w*o|--only)))( |$)/s;
const LISTS_FILES = /^(ls|find|tree|du|rg|[ef]?grep (.* )?-\w*[rR]\w*)( |$)/s;
const PRINTS_ENVIRONMENT = /^(env|printenv( -0)?|envsubst.*)$/s;

/** Programs that print their input, or pieces of it, much as they got it. */
const FILTERS =
  /^(cat|tee|tr|sed|cut|[gm]?awk|head|tail|sort|uniq|rev|tac|[ef]?grep|base(32|64)|xxd|jq|fold|iconv|paste)( |$)/;
const DECODES = /^(base(32|64|nc) (.* )?(-\w*d|--decode)|xxd (.* )?-\w*r|openssl (base64|enc) (.* )?-d)/s;
const CUTS_WITHIN_WORDS =
  /^(sed|rev|fold|tr (.* )?-\w*d|(cut|head|tail) (.* )?(-\w*[bc]|--(bytes|char))|.?grep|.?awk .*sub)/s;
const PRINTS_ARGUMENT = /^(basename|which|type|expr)$/;
const PRINTS_JSON = /^jq(?!.* (-[a-zA-Z]*[rj]|--(raw-output|join-output)))/s;
const PRINTS_FIRST_FIELD = /^(cut -f ?1|awk \{_?print_\$1_?\})$/;

/** What a program may print of the text that it reads. */
function passedThrough(line: string, input: Word): Word {
  if (tracesIn(input).length === 0) return UNKNOWN;
  const [first, second] = input.parts.filter((part) => part !== '');
  const isTable = typeof first === 'object' && first.is === 'number' && second === '\t' && input.text.length === 3;
  if (isTable && PRINTS_FIRST_FIELD.test(line)) return retraced(blur([input], 'lines'), () => ({ form: 'laterLines' }));
  if (DECODES.test(line)) return reformed(blur([input], 'anywhere'), 'decoded');
  const cut = PASSES_LINES.test(line) ? 'lines' : CUTS_WITHIN_WORDS.test(line) ? 'anywhere' : 'marks';
  const pieces = blur([input], cut);
  if (!FILTERS.test(line)) return opaque(pieces);
  const isValueAlone =
    /^[\s\0]*$/.test(input.text) && tracesIn(input).every(({ leads, form }) => leads && form !== 'mixed');
  return reformed(pieces, isValueAlone ? undefined : 'mixed');
}

/** The arguments that name a file which the program writes. */
function filesWritten(program: string, args: readonly Word[]): readonly Word[] {
  if (/^(tee|sponge)$/.test(program)) return getopt(args, [], true).operands;
  if (/^(s?cp|mv|install|ln|rsync)$/.test(program) || args[0]?.text === 'cp') return args.slice(-1);
  if (program === 'dd') return args.filter(({ text }) => text.startsWith('of=')).map((arg) => slice(arg, 3));
  // A download is saved under a name that the far side may choose.
  const hasCapitalO = args.some(({ text }) => /^-\w*O|^--(output-document|remote-name)/.test(text));
  const isDownload = program === (hasCapitalO ? 'curl' : 'wget');
  if (isDownload) return [concat([fixed('./'), UNKNOWN])];
  const options = { curl: 'o output', wget: 'O output-document', sort: 'o output' }[program];
  return options ? valuesFor(getopt(args, names(options), true), names(options)) : [];
}

export function outputOf(shell: Shell, name: Word, program: string, args: readonly Word[]): Word {
  const line = [program, ...args.map(({ text }) => text.replace(/\s|^$/g, '_'))].join(' ');
  const written = filesWritten(program, args);
  const operands = args.filter((arg) => !written.includes(arg) && !/^-./.test(arg.text));
  const contents = operands.map((arg) =>
    isFixed(arg) || /environ$/.test(arg.text) ? readFile(shell, arg) : shell.files.read(arg.text),
  );
  const { input } = shell;
  const listed = LISTS_FILES.test(line) ? shell.files.listed : [];
  if (/^(touch|mkdir|mkfifo|mktemp|truncate)$/.test(program)) shell.files.create(operands);

  if (/^(cat|tee)$/.test(program) && operands.every(({ text }) => text === '-')) {
    for (const file of written) writeFile(shell, file, input);
    return input;
  }
  if (/grep$/.test(program)) shell.findings.vets([input]);
  if (PRINTS_NUMBER.some((pattern) => pattern.test(line))) return NUMBER;
  if (PRINTS_ENVIRONMENT.test(line)) return concat([shell.anyValue, filtered(blur([input], 'anywhere'))]);
  // A name that no other file has.
  if (program === 'mktemp' && args.every(isFixed)) return fixed('/tmp/tmp.XXXXXXXXXX');
  if (/^(which|command -v|type -[pP]) [\w.-]+$/.test(line)) return fixed(`/usr/bin/${args.at(-1)?.text}`);
  if (PRINTS_FULL_PATHS.test(line)) return filtered(behindPrefix(args));
  if (PRINTS_PATHS.test(line))
    return opaque(filtered(concat([blur(operands.slice(0, 1)), behindPrefix(args), ...listed])));

  // The author's own script may read any value from its environment.
  const isOwnScript =
    !isPlain(program) && [name, ...args.slice(0, 1)].some(({ text }) => /^\.\/|\.(sh|py|pl|rb)$/.test(text));
  const environment = [
    ...(isPlain(program) ? [] : exported(shell, () => true)),
    ...namedIn(shell, args),
    ...(isOwnScript ? [shell.anyValue] : []),
  ];
  const given = args.filter((arg) => !written.includes(arg));
  const fromArguments = filtered(blur(given, 'marks'));
  const output = holding(
    allTraces([
      passedThrough(line, filtered(input)),
      ...contents.map((content) => passedThrough(line, doubted(content))),
      PRINTS_ARGUMENT.test(program)
        ? reformed(fromArguments, program === 'basename' ? program : undefined)
        : opaque(fromArguments),
      opaque(doubted(blur(environment, 'anywhere'))),
      ...listed,
    ]),
  );
  if (PRINTS_JSON.test(line)) return retraced(output, () => ({ form: 'json' }));
  if (program === 'du') return concat([NUMBER, fixed('\t'), output]);
  for (const file of written) writeFile(shell, file, output);
  return output;
}
