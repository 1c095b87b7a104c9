import type { ArgumentsOf } from '../../catalog/parameter.ts';
import { MAX_PATTERN_LENGTH } from '../../process/pattern/pool.ts';
import { UserError } from '../../support/errors.ts';

export const parameters = {
  file_path: { type: 'string', maxLength: 4096, description: 'The file.' },
  operation: {
    type: 'string',
    enum: [
      'view',
      'create',
      'replace',
      'replace_all',
      'insert_after',
      'insert_before',
      'append',
      'prepend',
      'delete_line',
      'delete_pattern',
    ],
  },
  content: { type: 'string', required: false, description: 'The text to create, insert, append or prepend.' },
  old_text: {
    type: 'string',
    required: false,
    description: 'The exact text to replace. For replace it must occur once.',
  },
  pattern: {
    type: 'string',
    required: false,
    maxLength: MAX_PATTERN_LENGTH,
    description: 'A regular expression (RE2): what to replace, or the lines to insert at or delete.',
  },
  replacement: { type: 'string', required: false, description: 'The new text. With a pattern, $1 is the first group.' },
  line_number: { type: 'integer', required: false, min: 1, description: 'The line to view from, insert at or delete.' },
  end_line: { type: 'integer', required: false, min: 1, description: 'The last line to view or delete.' },
  overwrite: { type: 'boolean', default: false, description: 'Let create replace an existing file.' },
  create_backup: { type: 'boolean', default: false, description: 'Keep a copy of the old file beside it.' },
  dry_run: { type: 'boolean', default: false, description: 'Show the diff and change nothing.' },
} as const;

export type Request = ArgumentsOf<typeof parameters>;

export const isEdit = ({ operation, dry_run }: Request): boolean => operation !== 'view' && !dry_run;

const OPERANDS = ['content', 'old_text', 'pattern', 'replacement', 'line_number', 'end_line'] as const;
type Operand = (typeof OPERANDS)[number];

/** Each list in `needs` is a choice, of which exactly one must be given. */
type Usage = { needs: Operand[][]; takes?: Operand[] };

const adding: Usage = { needs: [['content']] };
const replacing: Usage = { needs: [['old_text', 'pattern'], ['replacement']] };
const inserting: Usage = { needs: [['line_number', 'pattern'], ['content']] };

const USAGE: Record<Request['operation'], Usage> = {
  view: { needs: [], takes: ['line_number', 'end_line'] },
  create: adding,
  replace: replacing,
  replace_all: replacing,
  insert_after: inserting,
  insert_before: inserting,
  append: adding,
  prepend: adding,
  delete_line: { needs: [['line_number']], takes: ['end_line'] },
  delete_pattern: { needs: [['pattern']] },
};

/** Refuses a call that lacks an argument, or has one that would be ignored. Small models send "" for what they do not mean. */
export function checkUsage(request: Request): void {
  const { operation, line_number = 1, end_line = line_number } = request;
  const { needs, takes = [] } = USAGE[operation];
  const mayBeEmpty = (name: Operand) => name === 'replacement' || operation === 'create';
  const isGiven = (name: Operand) => Boolean(request[name]) || (request[name] === '' && mayBeEmpty(name));
  const wanted = needs.map((choice) => choice.join(' or ')).join(', and ');
  const usage = wanted ? `It needs ${wanted}.` : `It takes ${takes.join(' and ')}.`;
  for (const name of OPERANDS) {
    const value = request[name];
    if (value && ![...needs.flat(), ...takes].includes(name)) {
      throw new UserError(`${operation} does not take ${name}. ${usage}`);
    }
    if (typeof value === 'string' && /\p{Cs}/u.test(value)) {
      throw new UserError(`${name} holds half of a surrogate pair, which UTF-8 cannot store. Send whole characters.`);
    }
  }
  for (const choice of needs) {
    const given = choice.filter(isGiven);
    if (given.length === 0) throw new UserError(`${operation} needs ${wanted}.`);
    if (given.length > 1) throw new UserError(`${operation} takes ${choice.join(' or ')}, not both.`);
  }
  if (end_line < line_number) throw new UserError(`end_line ${end_line} is before line_number ${line_number}.`);
}
