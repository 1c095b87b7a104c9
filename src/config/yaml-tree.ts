import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { errorAt } from './diagnostics.ts';
import { parseYaml } from './parse.ts';
import type { SourceText } from './source-text.ts';
import { QUOTE_IT, typoAt } from './syntax.ts';
import type { Diagnostic, Place } from './types.ts';

export type Path = readonly (string | number)[];
export type Node = ParsedNode | null;

interface Field {
  readonly key: ParsedNode;
  readonly value: Node;
}

// Both count the file with its aliases written out.
const MAX_VALUES = 500_000;
const MAX_CHARACTERS = 32 * 1024 * 1024;

/**
 * A parsed file whose values can be traced to their place. It follows aliases and merge keys itself, because the
 * library bounds them by the number of uses, which would refuse an anchor that many tools share.
 */
export class YamlTree {
  readonly source: SourceText;
  readonly root: Node;
  /** While there are any, the tree is no more than a guess at what was meant. */
  readonly errors: Diagnostic[];
  /** False if it must not be read at all. */
  readonly isLegible: boolean = false;
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #targets = new Map<Alias, ParsedNode>();
  readonly #weights = new Map<ParsedNode, number>();
  readonly #fields = new Map<YAMLMap, Map<string, Field>>();

  constructor(source: SourceText, despiteErrors = false) {
    this.source = source;
    const { documents, errors } = parseYaml(source);
    const [first, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
    this.root = first?.contents ?? null;
    this.errors = errors;
    if (this.errors.length > 0 && !despiteErrors) return;
    if (second) this.#fail(second.contents, 'a second YAML document starts here; merge the two, or use "include"');
    this.isLegible = this.#index(this.root) <= 1;
    if (!this.isLegible) {
      this.#fail(this.root, `with its aliases written out the file is too large (over ${MAX_VALUES} values or 32 MiB)`);
    }
  }

  follow(node: Node | undefined): Node {
    return (isAlias(node) ? this.#targets.get(node) : node) ?? null;
  }

  /** A mapping's own keys, and those that `<<` brings in. */
  fields(map: YAMLMap.Parsed): ReadonlyMap<string, Field> {
    let fields = this.#fields.get(map);
    if (fields) return fields;
    fields = new Map();
    for (const { key, value } of map.items) {
      const name = this.#nameOf(key);
      if (name !== '<<') fields.set(name, { key, value });
      for (const merged of name === '<<' ? this.#merged(value) : []) {
        for (const [inherited, field] of isMap(merged) ? this.fields(merged) : []) {
          if (!fields.has(inherited)) fields.set(inherited, field);
        }
      }
    }
    this.#fields.set(map, fields);
    return fields;
  }

  /** The place of the value at `path`, or of `excerpt` inside it. A path that leads nowhere gives its last real step. */
  locate(path: Path, excerpt?: string, skip = 0): Place {
    const { key, value } = this.#find(path);
    const found = excerpt ? this.#search(value, excerpt, skip) : undefined;
    return found ?? this.#placeOf(value && value.range[0] < value.range[1] ? value : (key ?? value));
  }

  locateKey(path: Path): Place {
    const { key, value } = this.#find(path);
    return this.#placeOf(key ?? value);
  }

  #find(path: Path): { key?: ParsedNode; value: Node } {
    let found: { key?: ParsedNode; value: Node } = { value: this.root };
    for (const step of path) {
      const { value } = found;
      const item = isSeq(value) ? value.items[Number(step)] : undefined;
      const next = isMap(value) ? this.fields(value).get(String(step)) : item && { value: item };
      if (!next) break;
      found = { ...next, value: this.follow(next.value) };
    }
    return found;
  }

  #search(node: Node, excerpt: string, skip = 0): Place | undefined {
    if (isSeq(node)) return node.items.map((item) => this.#search(this.follow(item), excerpt)).find(Boolean);
    if (!isScalar(node)) return undefined;
    const { text } = this.source;
    const start = node.type?.startsWith('BLOCK') ? text.indexOf('\n', node.range[0]) + 1 : node.range[0];
    // In the file the excerpt may be folded over lines, or have its quotes and backslashes escaped.
    const pattern = excerpt.slice(0, 500).replace(/[ \t\n]+|\W/g, (part) => {
      if (/[ \t\n]/.test(part)) return String.raw`(?:\s|\\[nt\n])+`;
      if (part === "'" && node.type === 'QUOTE_SINGLE') return "''";
      return `${node.type === 'QUOTE_DOUBLE' && '"\\'.includes(part) ? '\\\\' : ''}\\${part}`;
    });
    // A bare word, such as "ss", must not be found inside another.
    const whole = /^\w+$/.test(excerpt) ? String.raw`\b${pattern}\b` : pattern;
    const matches = [...text.slice(start, node.range[1]).matchAll(new RegExp(whole, 'g'))];
    const match = matches[skip] ?? matches[0];
    return match ? this.source.place(start + match.index, start + match.index + match[0].length) : undefined;
  }

  #placeOf(node: Node): Place {
    return this.source.place(node?.range[0] ?? 0, node?.range[1] ?? 0);
  }

  #fail(node: Node, message: string, quotation?: string): void {
    this.errors.push({ ...errorAt(this.#placeOf(node), message), quotation });
  }

  #nameOf(key: Node): string {
    const node = this.follow(key);
    return isScalar(node) ? String(node.source) : '';
  }

  #merged(value: Node): Node[] {
    const node = this.follow(value);
    return isSeq(node) ? node.items.map((item) => this.follow(item)) : [node];
  }

  /** Ties aliases to anchors in one pass, and returns the node's written-out size as a share of the limits. */
  #index(node: Node): number {
    if (!node) return 0;
    if (isAlias(node)) return this.#link(node);
    if (node.anchor) this.#anchors.set(node.anchor, node);
    if (node.tag?.startsWith('!')) this.#fail(node, `YAML reads a leading "!" as a tag and drops it; ${QUOTE_IT}`);
    let weight = Math.max(1 / MAX_VALUES, isScalar(node) ? String(node.source).length / MAX_CHARACTERS : 0);
    const children = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : isSeq(node) ? node.items : [];
    for (const child of children) weight += this.#index(child);
    if (isMap(node)) this.#checkKeys(node);
    if (node.anchor) this.#weights.set(node, weight);
    return weight;
  }

  #link(alias: Alias.Parsed): number {
    const target = this.#anchors.get(alias.source);
    const weight = target && this.#weights.get(target);
    if (target && weight) this.#targets.set(alias, target);
    else if (target) this.#fail(alias, `the alias *${alias.source} is inside its own anchor; move it out`);
    else {
      const anchor = `&${alias.source}`;
      this.#fail(alias, `no anchor ${anchor} comes before this alias; if it is plain text, ${QUOTE_IT}`, anchor);
    }
    return weight ?? 0;
  }

  #checkKeys(map: YAMLMap.Parsed): void {
    const seen = new Set<string>();
    for (const { key, value } of map.items) {
      const name = this.#nameOf(key);
      const typo = /[^\w<-]/.test(name) ? typoAt(this.#placeOf(key)) : undefined;
      if (typo && typo.place?.column === this.#placeOf(key).column + name.search(/[^\w -]/)) this.errors.push(typo);
      else if (isMap(key) || isSeq(key))
        this.#fail(map, `YAML reads a value that starts with "{{" as a mapping; ${QUOTE_IT}`);
      else if (name === '<<') {
        if (this.#merged(value).some((merged) => merged && !isMap(merged)))
          this.#fail(key, '"<<" needs an alias of a mapping, as in "<<: *base"');
      } else if (seen.has(name))
        this.#fail(key, `the key "${name}" appears twice; remove one, or start a new item with "- "`);
      seen.add(name);
    }
  }
}
