// YAML has no end mark, so a file that was cut short often loads: with `confirm` gone, or half a command. The version
// that is in force tells what the end of the file used to hold.
import { isMap, isScalar, isSeq } from 'yaml';
import { errorAt } from './diagnostics.ts';
import { FIXED } from './restart.ts';
import type { Diagnostic } from './types.ts';
import type { Node, YamlTree } from './yaml-tree.ts';

const END_MARK = '# end';

/** Paths whose loss weakens no guard. */
const HARMLESS = [
  /^(spec\/)?(tools|contextItems|resources|prompts|include|packs|builtins|hosts|mcpServers)(\/[^/]+)?$/,
  /^spec\/roles\//,
  /^spec\/auth\/(jwt|proxy|tokens(\/\d+)?)$/,
  /^spec\/auth\/.*\/(roles|users)(\/|$)/,
  /^(metadata|apiVersion|kind|spec\/(verbose|instructions|console|deferLoading|emptyResult))(\/|$)/,
  // A reload does not apply these.
  new RegExp(`^spec/(${Object.values(FIXED).join('|')})(/|$)`),
  /\/(description|title)$/,
  /(^|\/)x-[^/]*(\/|$)/,
];

interface Child {
  /** Its key or its position. */
  readonly step: string;
  /** What it is known by in another version of the file. */
  readonly identity: string;
  readonly node: Node;
}

function childrenOf(tree: YamlTree, node: Node): Child[] {
  if (isMap(node)) {
    return [...tree.fields(node)].map(([key, { value }]) => ({ step: key, identity: key, node: tree.follow(value) }));
  }
  if (!isSeq(node)) return [];
  return node.items.map((written, index) => {
    const item = tree.follow(written);
    const fields = isMap(item) ? tree.fields(item) : undefined;
    const label = fields ? (fields.get('uri') ?? fields.get('name'))?.value : item;
    return { step: String(index), identity: isScalar(label) ? String(label.source) : `#${index}`, node: item };
  });
}

/** The paths of what `before` had past the point where `now` ends. It follows the last entry of each level down. */
function lostEnd(before: YamlTree, now: YamlTree): string[] {
  const lost: string[] = [];
  const path: string[] = [];
  let [old, next] = [before.root, now.root];
  // A closing bracket shows that all within it is there.
  while (!((isMap(next) || isSeq(next)) && next.flow)) {
    const [had, has] = [childrenOf(before, old), childrenOf(now, next)];
    const identities = new Set(has.map(({ identity }) => identity));
    const lastKept = had.findLastIndex(({ identity }) => identities.has(identity));
    const last = has.at(-1);
    const twin = had.find(({ identity }) => identity === last?.identity);
    const gone = had.slice(lastKept + 1);
    // In a list, a new last item has replaced the one before it, unless it is the beginning of that one.
    const isReplaced =
      isSeq(next) && last && !twin && gone.length === 1 && !isBeginningOf(gone[0]?.node, last.node, now);
    if (!isReplaced) lost.push(...gone.map(({ step }) => [...path, step].join('/')));
    if (!last || !twin) break;
    path.push(twin.step);
    [old, next] = [twin.node, last.node];
  }
  return isBeginningOf(old, next, now) ? [...lost, path.join('/')] : lost;
}

/** Whether the file's last value stops in the middle of what it was. One that ends with its line, or a quote, is whole. */
function isBeginningOf(old: Node | undefined, next: Node, { source }: YamlTree): boolean {
  if (!isScalar(old) || !isScalar(next)) return false;
  const [whole, part] = [String(old.source).trimEnd(), String(next.source).trimEnd()];
  const isOpenEnded =
    next.type?.startsWith('BLOCK') || part === '' || (next.type === 'PLAIN' && !source.text.endsWith('\n'));
  return Boolean(isOpenEnded) && whole.length > part.length && whole.startsWith(part);
}

/** The name of the tool that the file ends in, if nothing shows that it ends there on purpose. */
export function openLastTool(tree: YamlTree): string | undefined {
  if (linesOf(tree).at(-1) === END_MARK) return undefined;
  let path = '';
  for (let node = tree.root; (isMap(node) || isSeq(node)) && !node.flow; ) {
    const last = childrenOf(tree, node).at(-1);
    if (!last) break;
    if (/^(\/spec)?\/tools$/.test(path)) return isMap(last.node) && !last.node.flow ? last.identity : undefined;
    [path, node] = [`${path}/${last.step}`, last.node];
  }
  return undefined;
}

const linesOf = ({ source }: YamlTree) => source.text.trimEnd().split('\n');

/** An error if `now` looks like the first part of a longer file. */
export function cutShort(before: YamlTree, now: YamlTree): Diagnostic | undefined {
  const lines = linesOf(now);
  if (lines.at(-1) === END_MARK) return undefined;
  const hasLostMark = linesOf(before).at(-1) === END_MARK && !lines.includes(END_MARK);
  const lost = hasLostMark ? END_MARK : lostEnd(before, now).find((path) => !HARMLESS.some((kind) => kind.test(path)));
  if (!lost) return undefined;
  const end = now.source.text.trimEnd().length;
  return errorAt(
    now.source.place(end, end),
    `the file ends here, as if cut short: it used to go on with "${lost}". If that is meant, add the last line "${END_MARK}", or restart`,
  );
}
