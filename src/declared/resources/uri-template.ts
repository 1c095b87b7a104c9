import { RE2JS } from 're2js';
import { percentDecoded } from '../../support/uri.ts';

const VARIABLE = /\{(\+?)([A-Za-z_]\w*)\}/g;

/** The first `{…}` of a form that is not read, such as `{?query}`. It would match only its own text. */
export const unsupportedExpression = (template: string): string | undefined =>
  /\{[^{}]*\}/.exec(template.replace(VARIABLE, ''))?.[0];

interface UriTemplate {
  match(uri: string): Record<string, string> | undefined;
  expand(values: Readonly<Record<string, string>>): string;
}

/** RFC 6570's `{name}`, which stays within one path segment, and `{+name}`, which does not. */
export function parseUriTemplate(template: string): UriTemplate | undefined {
  const names: string[] = [];
  let source = '';
  let end = 0;
  for (const { 0: whole, 1: reserved, 2: name = '', index } of template.matchAll(VARIABLE)) {
    source += `${RE2JS.quote(template.slice(end, index))}(${reserved ? '.' : '[^/]'}+)`;
    names.push(name);
    end = index + whole.length;
  }
  if (names.length === 0) return undefined;
  const pattern = RE2JS.compile(source + RE2JS.quote(template.slice(end)));
  return {
    expand: (values) => template.replace(VARIABLE, (_whole, _reserved, name) => encodeURI(values[name] ?? '')),
    match(uri) {
      const matcher = pattern.matcher(uri);
      if (!matcher.matches()) return undefined;
      return Object.fromEntries(names.map((name, index) => [name, percentDecoded(matcher.group(index + 1) ?? '')]));
    },
  };
}
