import { stemmer } from 'stemmer';

const FILLER = new Set(
  `a about an and any are as at be been by can could do does for from has have how i in is it its me much many my need
  of on or our please s should so some that the their them there these this to too tool tools want was we what when where
  which who why will with would you your`.split(/\s+/),
);

/** Words that a request and a description may use for the same thing. */
const RELATED = [
  'disk storage filesystem drive df',
  'full space free capacity',
  'memory ram swap oom',
  'cpu processor load slow busy',
  'process program pid app application',
  'port socket listening',
  'network internet ethernet wifi interface',
  'notify notification alert popup toast',
  'ask question dialog prompt',
  'log journal',
  'service unit daemon systemd',
  'task job background',
  'cancel stop kill abort',
  'delete remove erase',
  'create make write save',
  'edit replace change modify',
  'directory folder',
  'find search locate grep',
  'run execute shell command',
  'root sudo privileged admin',
  'os distro distribution kernel',
  'usage using consume hog eat',
].map((group) => group.split(' ').map((word) => stemmer(word)));

/** The stems of a text's meaningful words. Names split at `_` and where their case changes. */
export function stemsOf(text: string): string[] {
  const words = text
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).filter((word) => !FILLER.has(word)).map((word) => stemmer(word));
}

export const relatedStems = (stem: string): string[] =>
  RELATED.filter((group) => group.includes(stem))
    .flat()
    .filter((other) => other !== stem);
