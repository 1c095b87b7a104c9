import { readFileSync } from 'node:fs';

const read = (name) =>
  readFileSync(new URL(name, import.meta.url), 'utf8')
    .replace(/^## .*\n/gm, '')
    .replaceAll('¦', '');

/** Each case's text, and the pieces of it that must not be shown. */
export const SECRETS = read('secrets.txt')
  .split(/^== /m)
  .slice(1)
  .map((written) => {
    const [name, ...lines] = written.trimEnd().split('\n');
    const marked = lines.join('\n');
    return { name, text: marked.replace(/[«»]/g, ''), secrets: marked.match(/(?<=«)[^»]+/g) };
  });

export const ORDINARY = read('ordinary.txt').trimEnd().split('\n');
