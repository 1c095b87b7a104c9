import type { ParameterConfig } from '../../../config/types.ts';
import { tracesIn, type Word } from './word.ts';

/** Whether a value is one of the author's own choices, a number or a date. */
export const isClosed = ({ enum: choices, type, items }: ParameterConfig) =>
  choices !== undefined || ['number', 'integer', 'boolean', 'date'].includes(items ?? type);

/** Whether a value's type allows no character that a shell acts on. */
export const isWord = ({ type, items }: ParameterConfig) => ['word', 'host', 'ip'].includes(items ?? type);

/** Whether the author has said that a value is a path, and so may be an absolute one. */
export const isPath = ({ type, items }: ParameterConfig) =>
  ['path', 'file', 'directory', 'tmpFile', 'tmpDir'].includes(items ?? type);

/** Whether a caller chooses the text, and the author has not agreed to its being run. */
export const needsCheck = (parameter: ParameterConfig) => !isClosed(parameter) && !parameter.allowCode;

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
