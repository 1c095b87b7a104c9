import { type HereDoc, parse } from 'unbash';
import type { ParameterConfig } from '../../config/types.ts';
import { applyEdits, type Edit, syntaxErrorOf } from './bash.ts';
import { findSites, MARKS, mark, type Quoting, type Site } from './contexts.ts';
import type { Piece, Placeholder } from './expand.ts';
import { problemAt, type TemplateProblem } from './types.ts';
import { spreads, type Variables, variableOf } from './variables.ts';

interface Quoted {
  readonly script: string;
  readonly variables: Variables;
  /** The placeholder behind each reference, by the position of its `$` in the script. */
  readonly references: ReadonlyMap<number, Placeholder>;
  readonly problems: readonly TemplateProblem[];
}

/** How many arguments a parameter makes in this call. */
export type Count = (parameter: ParameterConfig) => number;

const AROUND: Record<Quoting, readonly [string, string]> = {
  bare: ['"', '"'],
  double: ['', ''],
  single: [`'"`, `"'`],
  ansi: [`'"`, `"$'`],
  unsplit: ['', ''],
};

/** Keeps a `\` or `$` right before a placeholder from acting on the reference that replaces it. */
function shield(source: string, at: number, { from, quoting }: Site): Edit[] {
  if (quoting === 'single') return [];
  const end = quoting !== 'ansi' && at > from && source[at - 1] === '$' ? at - 1 : at;
  let start = end;
  while (start > from && source[start - 1] === '\\') start--;
  const isEscaped = (end - start) % 2 === 1;
  return isEscaped === (end === at) ? [{ pos: end, end, text: '\\' }] : [];
}

/** Turns a quoted here-document into an unquoted one with the same text, so that references in it expand. */
function unquote({ delimiter, body, closing }: HereDoc): Edit[] {
  let word = '_MCP_END';
  while (body.text.includes(word)) word += '_';
  const escapes = [...body.text.matchAll(/[\\$`]/g)].map(({ index }) => body.pos + index);
  return [
    ...[delimiter, closing].flatMap((span) => (span ? [{ pos: span.pos, end: span.end, text: word }] : [])),
    ...escapes.map((pos) => ({ pos, end: pos, text: '\\' })),
  ];
}

interface Reference extends Edit {
  readonly placeholder?: Placeholder;
}

function positionsOf(edits: readonly Reference[]): Map<number, Placeholder> {
  const positions = new Map<number, Placeholder>();
  let growth = 0;
  for (const { pos, end, text, placeholder } of edits.toSorted((a, b) => a.pos - b.pos)) {
    if (placeholder && text.includes('${_MCP_VAR_')) positions.set(pos + growth + text.indexOf('${'), placeholder);
    growth += text.length - (end - pos);
  }
  return positions;
}

/** Joins the pieces into a script in which each placeholder is a variable reference that fits its quoting. */
export function quote(pieces: readonly Piece[], count: Count): Quoted {
  const source = pieces.map((piece, index) => (typeof piece === 'string' ? piece : mark(index))).join('');
  const variables = new Map<string, Placeholder>();
  const problems: TemplateProblem[] = [];
  if (pieces.every((piece) => typeof piece === 'string'))
    return { script: source, variables, references: new Map(), problems };
  const tree = parse(source);
  const sites = findSites(tree, source);
  const edits: Reference[] = [];
  const quotedHereDocs = new Set<HereDoc>();

  const declare = (placeholder: Placeholder): string => {
    const plain = variableOf(placeholder.parameter);
    const isWhole = placeholder.item === undefined && !placeholder.asJson;
    const name = isWhole && /^\w+$/.test(plain) ? plain : `_MCP_ITEM_${variables.size}`;
    variables.set(name, placeholder);
    return name;
  };

  function reference(placeholder: Placeholder, { quoting, argument }: Site, isAfterSlash: boolean): string {
    const { parameter, item } = placeholder;
    const [open, close] = AROUND[quoting];
    if (placeholder.asJson) return `${open}\${${declare(placeholder)}}${close}`;
    const isSpread =
      item === undefined && spreads(parameter) && (parameter.type === 'array' || (quoting === 'bare' && argument));
    if (!isSpread) {
      const name = declare(placeholder);
      if (count(parameter) > 0) return `${open}\${${name}}${close}`;
      return quoting === 'bare' && argument ? `\${${name}+}` : `${open}\${${name}-}${close}`;
    }
    const length = count(parameter);
    const nameOf = (item: number) =>
      declare({ ...placeholder, item, leavesItemsBehind: isAfterSlash && item === 0 && length > 1 });
    const items = Array.from({ length }, (_, at) => `\${${nameOf(at)}}`);
    if (length > 0) return open + items.join(argument ? '" "' : ' ') + close;
    // With no item, the first one's variable is not set.
    return quoting === 'bare' && argument ? `\${${nameOf(0)}+}` : `${open}\${${nameOf(0)}-}${close}`;
  }

  for (const { 0: marker, 1: number, index: pos } of source.matchAll(MARKS)) {
    const placeholder = pieces[Number(number)];
    if (typeof placeholder !== 'object') continue;
    const site = sites.get(Number(number));
    const end = pos + marker.length;
    if (!site || site.refusal) {
      const isComment = !site && /(^|[\s;&|(])#/.test(source.slice(source.lastIndexOf('\n', pos) + 1, pos));
      const where = site?.refusal ?? 'here, where its quoting is unknown. Use it as an argument, or set a variable';
      const { written } = placeholder;
      if (!isComment) problems.push(problemAt(placeholder, 'error', `${written} cannot stand ${where}.`));
      edits.push({ pos, end, text: '_' });
      continue;
    }
    const { argument, hereDoc } = site;
    const { parameter, asJson } = placeholder;
    const isEmptyArray = parameter.type === 'array' && count(parameter) === 0 && !asJson;
    if (isEmptyArray && argument?.pos === pos - 1 && argument.end === end + 1 && site.quoting !== 'bare') {
      edits.push({ pos: argument.pos, end: argument.end, text: `\${${declare({ ...placeholder, item: 0 })}+}` });
      continue;
    }
    if (hereDoc?.delimiter?.quoted) quotedHereDocs.add(hereDoc);
    else edits.push(...shield(source, pos, site));
    edits.push({
      pos,
      end,
      text: reference(placeholder, site, /\/["']*$/.test(source.slice(Math.max(0, pos - 3), pos))),
      placeholder,
    });
  }

  const error = syntaxErrorOf(tree);
  if (error) problems.push(syntaxProblem(error, 'error'));
  const all = [...edits, ...[...quotedHereDocs].flatMap(unquote)];
  return { script: applyEdits(source, all), variables, references: positionsOf(all), problems };
}

export function syntaxProblem(error: string, severity: TemplateProblem['severity']): TemplateProblem {
  const cause = error.replace(MARKS, '{{…}}');
  return {
    severity,
    message: `The command is not valid bash: ${cause}. Check its quotes and brackets, in every branch.`,
  };
}
