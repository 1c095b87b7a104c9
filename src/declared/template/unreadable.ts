import Handlebars from 'handlebars';
import { messageOf } from '../../support/errors.ts';
import type { Tag } from './spelling.ts';

export const SUPPORTED =
  'A template has {{name}}, {{json name}}, {{#if name}}, {{#unless name}}, {{#each name}} and {{else}}.';
export const passThrough = (tag: string) => `To pass it to the program as it stands, write \\${tag}.`;

function isMalformed({ body }: Tag): boolean {
  if (/^([/!]|else\b|\^$)/.test(body)) return false;
  const [, block] = /^#\s*([\w.-]+)/.exec(body) ?? [];
  try {
    Handlebars.parse(block ? `{{${body}}}{{/${block}}}` : `{{${body}}}`);
    return false;
  } catch {
    return true;
  }
}

/** The block that is never closed, or the tag that closes none. */
function unmatched(tags: readonly Tag[]): Tag | undefined {
  const open: Tag[] = [];
  for (const tag of tags) {
    if (tag.body.startsWith('#')) open.push(tag);
    const closes = tag.body.startsWith('/');
    if ((closes || tag.body === 'else') && open.length === 0) return tag;
    if (closes && open.pop()?.body.slice(1).split(/\s/)[0] !== tag.body.slice(1)) return tag;
  }
  return open.at(-1);
}

/** Why Handlebars could not parse a template, and the tag that is at fault if there is one. */
export function whyUnreadable(error: unknown, tags: readonly Tag[]): { message: string; tag?: Tag } {
  const malformed = tags.find(isMalformed);
  if (malformed) {
    const { written } = malformed;
    return { message: `${written} cannot be read as a tag. ${SUPPORTED} ${passThrough(written)}`, tag: malformed };
  }
  const cause = /^(Parse|Lexical) error/.test(messageOf(error))
    ? 'a tag is malformed, or a tag or block is not closed'
    : messageOf(error).replace(/ - \d+:\d+$/, '');
  const message = `The template cannot be read: ${cause}. ${SUPPORTED} For a plain {{, write \\{{.`;
  return { message, tag: unmatched(tags) };
}
