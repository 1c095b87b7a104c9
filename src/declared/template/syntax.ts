import Handlebars from 'handlebars';
import type { ParameterConfig } from '../../config/types.ts';
import { messageOf } from '../../support/errors.ts';
import { didYouMean } from '../../support/nearest.ts';
import { respell } from './spelling.ts';
import type { TemplateProblem } from './types.ts';

/** What a tag names: a parameter, or something about the current turn of a loop over it. */
export interface Subject {
  readonly parameter: ParameterConfig;
  readonly aspect: 'value' | 'item' | 'index' | 'first' | 'last';
  /** The loop that gives the aspect, counted from the outermost. */
  readonly loop: number;
  readonly written: string;
}

export type TemplateNode =
  | string
  | { readonly kind: 'value'; readonly subject: Subject }
  | {
      readonly kind: 'if' | 'each';
      readonly subject: Subject;
      readonly body: readonly TemplateNode[];
      readonly otherwise: readonly TemplateNode[];
    };

export interface Template {
  readonly nodes: readonly TemplateNode[];
  readonly problems: readonly TemplateProblem[];
}

interface Loop {
  readonly parameter: ParameterConfig;
  readonly alias: string | undefined;
}

const SUPPORTED = 'A template has {{name}}, {{#if name}}, {{#unless name}}, {{#each name}} and {{else}}.';
const passThrough = (tag: string) => `To pass it to the program as it stands, write \\${tag}.`;

export function parseTemplate(template: string, parameters: readonly ParameterConfig[]): Template {
  if (!template.includes('{{')) return { nodes: [template], problems: [] };
  const { source, literals, written } = respell(template);
  const problems: TemplateProblem[] = [];
  const fail = (message: string, excerpt: string): [] => {
    problems.push({ severity: 'error', message, excerpt });
    return [];
  };

  function subjectOf(path: hbs.AST.Expression | undefined, loops: readonly Loop[]): Subject[] {
    const { original = '', parts = [], depth = 0, data = false } = (path ?? {}) as Partial<hbs.AST.PathExpression>;
    const tag = written.get(String(original)) ?? `{{${original}}}`;
    const name = path?.type === 'PathExpression' ? parts.join('.') : String(original);
    const inLoop = (loop: number, aspect: Subject['aspect']): Subject[] => {
      const parameter = loops[loop]?.parameter;
      if (parameter) return [{ parameter, aspect, loop, written: tag }];
      return fail(`${tag} has a meaning only inside {{#each}}. ${passThrough(tag)}`, tag);
    };
    if (name === '') return inLoop(loops.length - 1 - depth, 'item');
    if (data && (name === 'index' || name === 'first' || name === 'last'))
      return inLoop(loops.length - 1 - depth, name);
    const aliased = loops.findLastIndex((loop) => loop.alias === name);
    if (aliased >= 0) return inLoop(aliased, 'item');
    const parameter = parameters.find((known) => (data ? `root.${known.name}` : known.name) === name);
    if (parameter) return [{ parameter, aspect: 'value', loop: 0, written: tag }];
    const hint = didYouMean(
      name,
      parameters.map((known) => known.name),
    );
    return fail(`${tag} names no parameter.${hint || ' Add it to "parameters".'} ${passThrough(tag)}`, tag);
  }

  function readBlock(block: hbs.AST.BlockStatement, loops: readonly Loop[]): TemplateNode[] {
    const helper = block.path.original;
    if (!['if', 'unless', 'each'].includes(helper) || block.params.length !== 1 || block.hash) {
      return fail(`This {{#${helper}}} block is not supported. ${SUPPORTED}`, `#${helper}`);
    }
    return subjectOf(block.params[0], loops).flatMap((subject): TemplateNode[] => {
      const otherwise = read(block.inverse, loops);
      if (helper === 'if') return [{ kind: 'if', subject, body: read(block.program, loops), otherwise }];
      if (helper === 'unless') return [{ kind: 'if', subject, body: otherwise, otherwise: read(block.program, loops) }];
      const { parameter, aspect, written: tag } = subject;
      if (parameter.type !== 'array' || aspect !== 'value') {
        return fail(`${tag} needs an array. Give "${parameter.name}" "type: array", or use {{#if}}.`, tag);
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
      if (statement.type !== 'MustacheStatement') return fail(`Partials are not supported. ${SUPPORTED}`, '{{');
      const { path, params, hash } = statement as hbs.AST.MustacheStatement;
      const name = 'original' in path ? String(path.original) : '';
      const tag = written.get(name) ?? '{{';
      if (params.length > 0 || hash) return fail(`${tag} is not supported. ${SUPPORTED} ${passThrough(tag)}`, tag);
      const literal = literals.get(name);
      if (literal !== undefined) return [literal];
      return subjectOf(path, loops).map((subject) => ({ kind: 'value', subject }));
    });
  }

  let program: hbs.AST.Program;
  try {
    program = Handlebars.parse(source);
  } catch (error) {
    const cause = /^(Parse|Lexical) error/.test(messageOf(error))
      ? 'a tag is malformed, or a tag or block is not closed'
      : messageOf(error).replace(/ - \d+:\d+$/, '');
    return {
      nodes: fail(`The template cannot be read: ${cause}. ${SUPPORTED} For a plain {{, write \\{{.`, '{{'),
      problems,
    };
  }
  return { nodes: read(program, []), problems };
}
