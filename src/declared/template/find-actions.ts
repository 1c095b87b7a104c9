import type { SyntaxNode } from 'unbash';
import { applyEdits, canRewrite, descendants, insert } from './bash.ts';

const ASKS = /\b([efz]?grep|test|cmp|diff)\b|\[ /;

/** Where the `-exec … ;` starts that ends a find command, unless it only asks a question of each file. */
export function lastActionOf(words: readonly string[]): number | undefined {
  const start = words.findLastIndex((word) => word === '-exec' || word === '-execdir');
  const endsInAction = words[0] === 'find' && words.at(-1) === ';' && start > 0 && words[start - 1] !== '!';
  return endsInAction && !ASKS.test(words.slice(start).join(' ')) ? start : undefined;
}

/** find succeeds whatever `-exec … ;` did, but fails if an `-exec … +` does. So a failure of the first leads to the second. */
export function exposeFailedActions(script: string, tree: SyntaxNode): string {
  const edits = descendants(tree, canRewrite).flatMap((node) => {
    if (node.type !== 'Command' || node.name?.value !== 'find') return [];
    const words = [node.name, ...node.args.filter((arg) => arg.type === 'Word')];
    const start = lastActionOf(words.map(({ value }) => value));
    const [first, last] = [start && words[start], words.at(-1)];
    return first && last ? [insert(first.pos, '\\( '), insert(last.end, ' -o -exec false {} + \\)')] : [];
  });
  return applyEdits(script, edits);
}
