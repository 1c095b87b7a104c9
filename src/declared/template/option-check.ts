import type { ParameterConfig } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import type { Values } from './variables.ts';
import type { Argument } from './words.ts';
import { commandChain, programOf } from './wrappers.ts';

/** The arguments that hold a value and that the program would read as options, were they to start with a dash. */
export function exposedArguments(command: readonly Argument[]): Argument[] {
  // A `--` ends the options of one program: not those of the command behind sudo, nor find's expression.
  const exposed = commandChain(command).flatMap((args) => {
    const end = programOf(args) === 'find' ? -1 : args.findIndex(({ text }) => text === '--');
    return args.slice(1, end < 0 ? undefined : end);
  });
  return [...new Set(exposed)].filter(({ segments }) => segments.some(({ kind }) => kind !== 'text'));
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

/** Throws if a value would make the argument begin with a dash. */
export function checkOption({ segments }: Argument, values: Values): void {
  let isAtStart = true;
  let emptyBefore: ParameterConfig | undefined;
  for (const segment of segments) {
    if (segment.kind === 'text') {
      if (isAtStart && emptyBefore && segment.text.startsWith('-')) {
        refuseDash(emptyBefore, 'is empty, which leaves a "-" at the start of its argument');
      }
      isAtStart &&= segment.text === '';
      continue;
    }
    for (const placeholder of segment.kind === 'value' ? [segment.placeholder] : segment.placeholders) {
      const { parameter } = placeholder;
      const value = values.get(placeholder) ?? '';
      const isPreset = [parameter.default].flat().includes(value);
      if (isAtStart && value.startsWith('-') && !isPreset) refuseDash(parameter, 'starts with "-"');
      if (segment.kind === 'unknown') continue;
      if (segment.splits && /[ \t\n]-/.test(value)) refuseDash(parameter, 'has a word that starts with "-"');
      if (value === '' && !mayLead(parameter)) emptyBefore = parameter;
      isAtStart = (isAtStart && value === '') || (segment.splits && /[ \t\n]$/.test(value));
    }
  }
}
