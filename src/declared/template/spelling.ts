/** A template in plain Handlebars, with what is needed to read its tree in the author's terms. */
interface Respelled {
  readonly source: string;
  /** Text that stands behind a made-up name. */
  readonly literals: ReadonlyMap<string, string>;
  readonly tags: readonly Tag[];
}

export interface Tag {
  readonly written: string;
  /** How many copies of it come earlier in the template. */
  readonly skip: number;
  /** What is between its braces, in Handlebars. */
  readonly body: string;
  /** Where it starts in the Handlebars source. */
  readonly at: number;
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
  const tags: Tag[] = [];
  let growth = 0;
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
    const written = brace ? tag.slice(1) : tag;
    const skip = template.slice(0, at).split(written).length - 1;
    tags.push({ written, skip, body: plain, at: at + growth });
    const before = brace ? `{{${literal('{')}}}` : '';
    const after = template[at + tag.length] === '}' ? '{{!}}' : '';
    const respelled = `${before}{{${trimLeft ? '~' : ''}${plain}${trimRight ? '~' : ''}}}${after}`;
    growth += respelled.length - tag.length;
    return respelled;
  });
  return { source, literals, tags };
}
