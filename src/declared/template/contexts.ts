import { forEachChild, type HereDoc, type SyntaxNode } from 'unbash';

/** Unicode noncharacters, which bash reads as plain letters. They hold a placeholder's number while it is parsed. */
export const mark = (index: number) => `\uFDD0${index}\uFDD1`;
export const MARKS = /\uFDD0(\d+)\uFDD1/g;

export type Quoting = 'bare' | 'double' | 'single' | 'ansi' | 'unsplit';

interface Context {
  /** `unsplit` is a here-document or arithmetic: expansions are live and quotes are not needed. */
  readonly quoting: Quoting;
  /** The word around it, where that may become several arguments or none. */
  readonly argument?: { readonly pos: number; readonly end: number };
  readonly hereDoc?: HereDoc;
  /** Why no placeholder may stand here, completing "{{x}} cannot stand …". */
  readonly refusal?: string;
}

export interface Site extends Context {
  /** Where the run of literal text that holds the placeholder starts. */
  readonly from: number;
}

function contextOf(child: SyntaxNode, parent: SyntaxNode, outer: Context): Context {
  const { quoting, hereDoc, refusal } = outer;
  const refuse = (why: string): Context => ({ quoting, refusal: why });
  if (refusal) return outer;
  switch (child.type) {
    case 'Script':
      return 'text' in parent && /^`.*\\/s.test(parent.text)
        ? refuse('between backticks that hold a backslash. Write $( ) instead')
        : { quoting: 'bare' };
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      if (quoting !== 'bare') return refuse('in single quotes here. Remove the quotes');
      return { ...outer, quoting: child.type === 'SingleQuoted' ? 'single' : 'ansi' };
    case 'DoubleQuoted':
    case 'LocaleString':
      return { ...outer, quoting: 'double' };
    case 'HereDocBody':
      return { quoting: 'unsplit', hereDoc: parent.type === 'HereDoc' ? parent : undefined };
    case 'HereDocDelimiter':
      return refuse("in a here-document's delimiter. Use a fixed word");
    case 'BraceExpansion':
      return refuse('inside a brace expansion. Quote the braces, or use seq for a range');
    case 'ArithmeticExpansion':
    case 'ArithmeticWord':
    case 'Slice':
      return { quoting: 'unsplit' };
    case 'Default':
      return { quoting, hereDoc };
    case 'Remove':
    case 'Replace':
    case 'CaseModification':
      // Some versions of bash ignore the quotes of a pattern in a here-document.
      return hereDoc ? refuse('in a pattern inside a here-document. Set a variable first') : { quoting: 'bare' };
    case 'Transform':
    case 'Unknown':
      return refuse("in a variable's name or operator");
    case 'Word':
      if ('index' in parent && parent.index === child) return { quoting: 'unsplit' };
      if (parent.type !== 'Command' && 'name' in parent && parent.name === child) {
        return refuse('in the name of a variable or function. Use a fixed name');
      }
      // `[ -n ]` is true, so a test must get its operand even when the value is absent.
      if (parent.type === 'Command' && /^(test|\[)$/.test(parent.name?.value ?? '')) return { quoting };
      return ['Command', 'For', 'Select', 'ArrayValue'].includes(parent.type) ? { quoting, argument: child } : outer;
    default:
      return outer;
  }
}

const TEXT_NODES = new Set([
  'Word',
  'Literal',
  'SingleQuoted',
  'AnsiCQuoted',
  'HereDocBody',
  'ArithmeticWord',
  'ExtendedGlob',
]);

/** The context of each marked placeholder, by number. One that is missing lies in a comment, or nowhere known. */
export function findSites(script: SyntaxNode, source: string): Map<number, Site> {
  const sites = new Map<number, Site>();
  const visit = (node: SyntaxNode, context: Context) => {
    const marksIn = (text: string) => [...text.matchAll(MARKS)].map((match) => Number(match[1]));
    if (context.refusal) {
      const text =
        'text' in node ? node.text : (node.type === 'Script' && node.source) || source.slice(node.pos, node.end);
      for (const index of marksIn(text)) sites.set(index, { ...context, from: node.pos });
      return;
    }
    let isLeaf = true;
    forEachChild(node, (child) => {
      isLeaf = false;
      visit(child, contextOf(child, node, context));
    });
    if (!isLeaf || !TEXT_NODES.has(node.type)) return;
    for (const index of marksIn(source.slice(node.pos, node.end))) sites.set(index, { ...context, from: node.pos });
  };
  visit(script, { quoting: 'bare' });
  return sites;
}
