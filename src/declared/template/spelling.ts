/** A template in plain Handlebars, with what is needed to read its tree in the author's terms. */
export interface Respelled {
  readonly source: string;
  /** Text that stands behind a made-up name. */
  readonly literals: ReadonlyMap<string, string>;
  /** The first tag that names each path, as written. */
  readonly written: ReadonlyMap<string, string>;
}

const TAG =
  /(?<!\\)\\\{\{|\{\{!--.*?--~?\}\}|\{\{\{\s*([\w.-]+)\s*\}\}\}|(\{?)\{\{(?!\{)(~|-\s)?\s*((?:"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*.*?\*\/)(?=\s*[-~]?\}\})|.*?)\s*(~|(?<=\s)-)?\}\}/gs;

function stringLiteral(body: string): string | undefined {
  if (/^`[^`]*`$/.test(body)) return body.slice(1, -1);
  if (/^\/\*.*\*\/$/s.test(body)) return '';
  if (!/^".*"$/s.test(body)) return undefined;
  try {
    return String(JSON.parse(body.replace(/\\(?:x(\w\w)|.)/gs, (all, hex) => (hex ? `\\u00${hex}` : all))));
  } catch {
    return undefined;
  }
}

/** Turns Go's spellings into Handlebars, and parts a tag from a brace beside it, as in `{"n":{{n}}}`. */
export function respell(template: string): Respelled {
  const literals = new Map<string, string>();
  const written = new Map<string, string>();
  const literal = (text: string) => {
    const name = `$${literals.size}`;
    literals.set(name, text);
    return name;
  };
  const source = template.replace(TAG, (tag: string, triple, brace, trimLeft, inner, trimRight, at: number) => {
    const body: string | undefined = triple ?? inner;
    if (body === undefined) return tag;
    const text = stringLiteral(body);
    const plain = text === undefined ? body.replace(/(^|\s)\$?\.(?=[A-Za-z_])/g, '$1') : literal(text);
    const path = plain.split(/\s+/)[plain.startsWith('#') ? 1 : 0] ?? '';
    if (!written.has(path)) written.set(path, brace ? tag.slice(1) : tag);
    const before = brace ? `{{${literal('{')}}}` : '';
    const after = template[at + tag.length] === '}' ? '{{!}}' : '';
    return `${before}{{${trimLeft ? '~' : ''}${plain}${trimRight ? '~' : ''}}}${after}`;
  });
  return { source, literals, written };
}
