import Handlebars from 'handlebars';
import type { ParameterConfig } from '../../config/types.ts';
import { didYouMean } from '../../support/nearest.ts';
import { respell, type Tag } from './spelling.ts';
import { problemAt, type Spot, type TemplateProblem } from './types.ts';
import { passThrough, SUPPORTED, whyUnreadable } from './unreadable.ts';

/** What a tag names: a parameter, or something about the current turn of a loop over it. */
export interface Subject {
  readonly parameter: ParameterConfig;
  readonly aspect: 'value' | 'item' | 'index' | 'first' | 'last';
  /** The loop that gives the aspect, counted from the outermost. */
  readonly loop: number;
  readonly spot: Spot;
}

export type TemplateNode =
  | string
  | { readonly kind: 'value'; readonly subject: Subject; readonly asJson?: boolean }
  | {
      readonly kind: 'if' | 'each';
      readonly subject: Subject;
      readonly body: readonly TemplateNode[];
      readonly otherwise: readonly TemplateNode[];
    };

interface Template {
  readonly nodes: readonly TemplateNode[];
  readonly problems: readonly TemplateProblem[];
}

interface Loop {
  readonly parameter: ParameterConfig;
  readonly alias: string | undefined;
}

const NO_HELPERS =
  'Helpers such as "eq" are not supported: a block takes one name. Use a boolean parameter, as in {{#if long}}, or ' +
  'compare in the script: if [ {{mode}} = long ]; then …; fi.';

/** `where` says which key or list item of the config the template is. */
export function parseTemplate(
  template: string,
  parameters: readonly ParameterConfig[],
  where: Pick<Spot, 'index' | 'path'> = {},
): Template {
  if (!template.includes('{{')) return { nodes: [template], problems: [] };
  const { source, literals, tags } = respell(template);
  const lineStarts = [0, ...[...source.matchAll(/\r\n?|\n/g)].map((match) => match.index + match[0].length)];
  const problems: TemplateProblem[] = [];
  const fail = (message: string, spot: Spot): [] => {
    problems.push(problemAt(spot, 'error', message));
    return [];
  };
  const spotOfTag = (tag?: Tag): Spot => ({ written: tag?.written ?? '{{', skip: tag?.skip, ...where });
  const spotOf = ({ loc: { start } }: hbs.AST.Node) =>
    spotOfTag(tags.findLast(({ at }) => at <= (lineStarts[start.line - 1] ?? 0) + start.column));

  function subjectOf(path: hbs.AST.Expression, loops: readonly Loop[]): Subject[] {
    const { original = '', parts = [], depth = 0, data = false } = path as Partial<hbs.AST.PathExpression>;
    const spot = spotOf(path);
    const tag = spot.written;
    if (path.type === 'SubExpression') return fail(`${tag} uses a helper. ${NO_HELPERS}`, spot);
    const name = path.type === 'PathExpression' ? parts.join('.') : String(original);
    const inLoop = (loop: number, aspect: Subject['aspect']): Subject[] => {
      const parameter = loops[loop]?.parameter;
      if (parameter) return [{ parameter, aspect, loop, spot }];
      return fail(`${tag} has a meaning only inside {{#each}}. ${passThrough(tag)}`, spot);
    };
    if (name === '') return inLoop(loops.length - 1 - depth, 'item');
    if (data && (name === 'index' || name === 'first' || name === 'last'))
      return inLoop(loops.length - 1 - depth, name);
    const aliased = loops.findLastIndex((loop) => loop.alias === name);
    if (aliased >= 0) return inLoop(aliased, 'item');
    const parameter = parameters.find((known) => (data ? `root.${known.name}` : known.name) === name);
    if (parameter) return [{ parameter, aspect: 'value', loop: 0, spot }];
    const hint = didYouMean(
      name,
      parameters.map((known) => known.name),
    );
    return fail(`${tag} names no parameter.${hint || ' Add it to "parameters".'} ${passThrough(tag)}`, spot);
  }

  function readBlock(block: hbs.AST.BlockStatement, loops: readonly Loop[]): TemplateNode[] {
    const helper = block.path.original;
    const [name, ...others] = block.params;
    if (!['if', 'unless', 'each'].includes(helper) || !name || block.hash) {
      return fail(`This {{#${helper}}} block is not supported. ${SUPPORTED}`, spotOf(block));
    }
    if (others.length > 0) return fail(`${spotOf(block).written} uses a helper. ${NO_HELPERS}`, spotOf(block));
    return subjectOf(name, loops).flatMap((subject): TemplateNode[] => {
      const otherwise = read(block.inverse, loops);
      if (helper === 'if') return [{ kind: 'if', subject, body: read(block.program, loops), otherwise }];
      if (helper === 'unless') return [{ kind: 'if', subject, body: otherwise, otherwise: read(block.program, loops) }];
      const { parameter, aspect, spot } = subject;
      if (parameter.type !== 'array' || aspect !== 'value') {
        return fail(`${spot.written} needs an array. Give "${parameter.name}" "type: array", or use {{#if}}.`, spot);
      }
      const body = read(block.program, [...loops, { parameter, alias: block.program?.blockParams?.[0] }]);
      return [{ kind: 'each', subject, body, otherwise }];
    });
  }

  function read(program: hbs.AST.Program | undefined, loops: readonly Loop[]): TemplateNode[] {
    return (program?.body ?? []).flatMap((statement): TemplateNode[] => {
      if (statement.type === 'ContentStatement') return [(statement as hbs.AST.ContentStatement).value];
      if (statement.type === 'CommentStatement') return [];
      if (statement.type === 'BlockStatement') return readBlock(statement as hbs.AST.BlockStatement, loops);
      if (statement.type !== 'MustacheStatement')
        return fail(`Partials are not supported. ${SUPPORTED}`, spotOf(statement));
      const { path, params, hash } = statement as hbs.AST.MustacheStatement;
      const name = 'original' in path ? String(path.original) : '';
      const spot = spotOf(path);
      const tag = spot.written;
      const [operand, ...others] = params;
      if (name === 'json' && operand && others.length === 0 && !hash) {
        return subjectOf(operand, loops).map((subject) => ({ kind: 'value', subject, asJson: true }));
      }
      if (operand || hash) return fail(`${tag} is not supported. ${SUPPORTED} ${passThrough(tag)}`, spot);
      const literal = literals.get(name);
      if (literal !== undefined) return [literal];
      return subjectOf(path, loops).map((subject) => ({ kind: 'value', subject }));
    });
  }

  let program: hbs.AST.Program;
  try {
    program = Handlebars.parse(source);
  } catch (error) {
    const { message, tag } = whyUnreadable(error, tags);
    return { nodes: fail(message, spotOfTag(tag)), problems };
  }
  return { nodes: read(program, []), problems };
}
