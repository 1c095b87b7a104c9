import type { Redirection, SyntaxNode } from 'unbash';
import { GAP } from '../../words.ts';
import { blur, doubted, filtered, oneOf, opaque, reformed } from '../changes.ts';
import { checkDocuments } from '../programs/documents.ts';
import type { Shell } from '../shell.ts';
import { LIMIT_IT, STARTS } from '../sink.ts';
import { concat, EMPTY, fixed, holding, tracesIn, type Word } from '../word.ts';
import { literal, textsOf } from './expansion.ts';
import { evaluateName } from './variables.ts';

/** Files that a shell, cron or make runs later, whether or not this command does. */
const RUN_LATER =
  /\/cron(tab|\.\w+\/|\/)|\.((ba|z)?sh|service|bashrc|zshrc|(bash_)?profile|mk)$|(^|\/)(GNUm|[Mm])akefile$/;

export function writeFile(shell: Shell, name: Word, content: Word): void {
  shell.files.write(name.text, content);
  shell.files.create([name]);
  checkDocuments(shell, [content]);
  if (!RUN_LATER.test(name.text)) return;
  shell.findings.mayRun([content], { place: 'a file that is run later', safeForm: LIMIT_IT, start: STARTS.job });
}

/** What came first in the pipe is no longer known. */
const pipeContent = (word: Word) => reformed(word, 'mixed');

/** The file of a redirection. A value alone does not get to pick any file on the machine to write to. */
function fileOf(shell: Shell, target: SyntaxNode, isWritten: boolean): Word {
  const names = textsOf(shell, target);
  shell.findings.usesPaths(names, isWritten ? 'here' : undefined);
  if (isWritten) shell.findings.guard('socket', names);
  return oneOf(names);
}

/** What reading a file may give. Whoever chooses its name chooses what is in it. */
export function readFile(shell: Shell, name: Word): Word {
  if (/^\/proc\/.*\/(environ|cmdline)$/.test(name.text) && /self|\0/.test(name.text)) return shell.anyValue;
  if (name.text === '/dev/stdin') return shell.input;
  const written = shell.files.read(name.text);
  const isPipe = tracesIn(name).some(({ form }) => form === 'piped');
  const content = filtered(blur([name], 'anywhere'));
  const chosen = tracesIn(name).length > 0 ? [isPipe ? pipeContent(content) : opaque(content)] : [];
  return written.text === '' && chosen.length === 0 ? holding([]) : concat([written, ...chosen]);
}

/** Each text that the input may be, one after another. Merged into one hole, they would lose the text around a value. */
function inputText(shell: Shell, node: SyntaxNode): Word {
  const texts = textsOf(shell, node);
  const hasOwnText = texts.some(({ text }) => /[^\s\0]/.test(text) && text.includes(GAP));
  return hasOwnText ? concat(texts, '\n') : oneOf(texts);
}

function inputOf(shell: Shell, redirect: Redirection): Word {
  if (redirect.type === 'HereDoc') {
    return redirect.delimiter?.quoted ? literal(shell, redirect.body.text) : inputText(shell, redirect.body);
  }
  const { target, operator } = redirect;
  if (!target) return EMPTY;
  const [first] = target.parts ?? [];
  if (operator === '<' && first?.type === 'ProcessSubstitution') return shell.subshell(() => shell.walk(first.script));
  if (operator === '<<<') return concat([inputText(shell, target), fixed('\n')]);
  const word = fileOf(shell, target, operator === '<>');
  if (operator === '<&') return word.text === '0' ? shell.input : shell.files.read(`&${word.text}`);
  return readFile(shell, word);
}

/** If the word after `>&` is no number, bash takes it for a file's name and expands it a second time. */
function checkSecondExpansion(shell: Shell, target: Word): void {
  shell.findings.guard('redirect', [target]);
  const changed = tracesIn(target).filter(({ route }) => route === 'filtered' || route === 'doubted');
  const sink = { place: 'the word after ">&", which bash expands twice', safeForm: 'Write "&>" instead' };
  shell.findings.mayRun([holding(changed)], sink);
}

/** Runs a command with its redirections, and returns what it still prints. Those of a bare `exec` last. */
export function withRedirects(shell: Shell, redirects: readonly Redirection[], body: () => Word, lasts = false): Word {
  const outerReaders = shell.readers;
  shell.readers = [];
  let input: Word | undefined;
  const targets: Word[] = [];
  let keepsOutput = true;
  let addsErrors = false;

  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    if (descriptor?.type === 'FileDescriptorVariable') evaluateName(shell, fixed(descriptor.name));
    const number = descriptor?.type === 'FileDescriptor' ? String(descriptor.value) : descriptor && '\0';
    if (redirect.type !== 'Redirect' || operator.startsWith('<')) {
      const content = inputOf(shell, redirect);
      if ((number ?? '0') === '0') input = content;
      else shell.files.write(`&${number}`, content);
      continue;
    }
    const target = redirect.target ? fileOf(shell, redirect.target, true) : EMPTY;
    if (operator === '>&') checkSecondExpansion(shell, target);
    if (operator === '>&' && target.text === '1') addsErrors = true;
    else if (lasts || (number ?? '1') === '1') {
      targets.push(operator === '>&' && /^[\d\0]$/.test(target.text) ? fixed(`&${target.text}`) : target);
      keepsOutput = target.text === '/dev/stdout';
    }
  }

  if (lasts && input) shell.input = input;
  const printed = input ? shell.reading(input, body) : body();
  const errors = addsErrors ? shell.files.read('&2') : EMPTY;
  const output = errors.text === '' ? printed : concat([printed, errors]);
  // What `exec` opens is written to by the rest of the script.
  const written = lasts ? doubted(shell.anyValue) : output;
  for (const target of targets) writeFile(shell, target, written);
  const readers = shell.readers;
  shell.readers = outerReaders;
  const relayed = readers.map((script) => shell.subshell(() => shell.reading(written, () => shell.walk(script))));
  return concat([keepsOutput ? output : EMPTY, ...relayed]);
}
