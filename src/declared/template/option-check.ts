import type { SyntaxNode } from 'unbash';
import type { ParameterConfig } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import { copiesIn } from './flow.ts';
import type { Values, Variables } from './variables.ts';
import { type Argument, argumentsOf, type Reading, type Segment, segmentsOf } from './words.ts';
import { commandChain, programOf } from './wrappers.ts';

const ENDS_WORD = /[ \t\n]$/;

/** Where a script's values could become options. */
export interface Exposure {
  readonly exposed: readonly Argument[];
  /** Everything that the script puts in each of its variables, in any order. */
  readonly contents: ReadonlyMap<string, readonly (readonly Segment[])[]>;
}

/** The arguments that hold a value and that the program would read as options, were they to start with a dash. */
function exposedArguments(command: readonly Argument[]): Argument[] {
  // A `--` ends the options of one program: not those of the command behind sudo, nor find's expression.
  const exposed = commandChain(command).flatMap((args) => {
    if (programOf(args) === 'printf' && /^[^-\0]/.test(args[1]?.text ?? '')) return [];
    const end = programOf(args) === 'find' ? -1 : args.findIndex(({ text }) => text === '--');
    return args.slice(1, end < 0 ? undefined : end);
  });
  return [...new Set(exposed)].filter(({ segments }) => segments.some(({ kind }) => kind !== 'text'));
}

/** The words that a variable receives from one source. Those after an array's `--` are no options. */
function wordsOf(source: SyntaxNode): readonly SyntaxNode[] {
  if (source.type !== 'ArrayValue') return [source];
  const end = source.elements.findIndex(({ value }) => value === '--');
  return source.elements.slice(0, end < 0 ? undefined : end);
}

export function exposureOf(nodes: readonly SyntaxNode[], variables: Variables): Exposure {
  const contents = new Map<string, Segment[][]>();
  for (const [name, sources] of copiesIn(nodes)) {
    const added = sources.flatMap(wordsOf).map((word) => segmentsOf(word, variables, true));
    contents.set(name, [...(contents.get(name) ?? []), ...added]);
  }
  const commands = nodes.flatMap((node) => (node.type === 'Command' ? [argumentsOf(node, variables)] : []));
  return { exposed: commands.flatMap(exposedArguments), contents };
}

const mayLead = ({ type, items, allowLeadingDash, enum: choices }: ParameterConfig) =>
  allowLeadingDash || choices !== undefined || ['number', 'integer', 'boolean'].includes(items ?? type);

function refuseDash(parameter: ParameterConfig, how: string): void {
  if (mayLead(parameter)) return;
  throw new UserError(
    `"${parameter.name}" ${how}, so the program would take it for an option. Send another value; for a file, start ` +
      'with "./". The config can allow it with "--" before the placeholder, or with "allowLeadingDash: true".',
  );
}

/** Throws if a value would make an exposed argument begin with a dash. */
export function checkOptions({ exposed, contents }: Exposure, values: Values): void {
  const followed = new Set<string>();

  function follow({ name, splits }: Reading, isAtStart: boolean): void {
    const key = `${name} ${splits} ${isAtStart}`;
    if (followed.has(key)) return;
    followed.add(key);
    for (const segments of contents.get(name) ?? []) check(segments, isAtStart, splits);
  }

  function check(segments: readonly Segment[], startsArgument: boolean, isSplit: boolean): void {
    let isAtStart = startsArgument;
    let emptyBefore: ParameterConfig | undefined;
    for (const segment of segments) {
      if (segment.kind === 'text') {
        if (isAtStart && emptyBefore && segment.text.startsWith('-')) {
          refuseDash(emptyBefore, 'is empty, which leaves a "-" at the start of its argument');
        }
        if (segment.text !== '') [isAtStart, emptyBefore] = [isSplit && ENDS_WORD.test(segment.text), undefined];
        continue;
      }
      if (segment.kind === 'unknown' && segment.reads) {
        follow({ ...segment.reads, splits: isSplit || segment.reads.splits }, isAtStart);
      }
      for (const placeholder of segment.kind === 'value' ? [segment.placeholder] : segment.placeholders) {
        const { parameter } = placeholder;
        const value = values.get(placeholder) ?? '';
        const isPreset = [parameter.default].flat().includes(value);
        if (isAtStart && value.startsWith('-') && !isPreset) refuseDash(parameter, 'starts with "-"');
        if (segment.kind === 'unknown') continue;
        const splits = isSplit || segment.splits;
        if (splits && /[ \t\n]-/.test(value)) refuseDash(parameter, 'has a word that starts with "-"');
        if (value === '' && !mayLead(parameter)) emptyBefore = parameter;
        isAtStart = (isAtStart && value === '') || (splits && ENDS_WORD.test(value));
      }
    }
  }

  for (const { segments } of exposed) check(segments, true, false);
}
