import type { ParameterConfig } from '../../../config/types.ts';
import { tracesIn, type Word } from './word.ts';

/** Whether a value is one of the author's own choices, a number or a date. */
const isClosed = ({ enum: choices, type, items }: ParameterConfig) =>
  choices !== undefined || ['number', 'integer', 'boolean', 'date'].includes(items ?? type);

/** Whether a value's type allows no character that a shell acts on. */
export const isWord = ({ type, items }: ParameterConfig) => ['word', 'host', 'ip'].includes(items ?? type);

export const mayHoldDash = (parameter: ParameterConfig) => !['word', 'ip'].includes(parameter.items ?? parameter.type);

export const isFreeText = (parameter: ParameterConfig) => !isClosed(parameter) && !isWord(parameter);

export const mayLead = (parameter: ParameterConfig) => parameter.allowLeadingDash === true || isClosed(parameter);

export const hasFreeText = (word: Word) => tracesIn(word).some(({ placeholder }) => isFreeText(placeholder.parameter));

/** Whether the config lets this argument be an option, so that the next may be that option's value. */
export const mayBeOption = (word: Word | undefined) =>
  word !== undefined &&
  typeof word.parts.find((part) => part !== '') === 'object' &&
  tracesIn(word).some(
    ({ placeholder: { parameter } }) =>
      parameter.allowLeadingDash || parameter.enum?.some((choice) => String(choice).startsWith('-')),
  );
