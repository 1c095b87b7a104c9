// How programs write a value that they were given.

/** A shorter piece of a secret would be found in other text too. */
const MIN_PIECE_LENGTH = 8;
const MIN_LINE_LENGTH = 16;
/** Past this, a value is a document, which programs do not quote or encode on their own. */
const MAX_RESPELT_LENGTH = 8192;

const C_ESCAPES: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  "'": "\\'",
  '\\': '\\\\',
  '\x1b': '\\E',
};

const inOctal = (character: string) =>
  [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
const inC = (character: string) => C_ESCAPES[character] ?? inOctal(character);

/** As `set -x`, `declare -p` and `printf %q` show it. */
const inBash = (value: string) => [
  value.replaceAll("'", "'\\''"),
  value.replace(/["$`\\]/g, '\\$&'),
  value.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, '\\$&'),
  value.replace(/[\p{Cc}'\\]/gu, inC),
  // Outside a UTF-8 locale.
  value.replace(/[^ -~]|['\\]/gu, inC),
];

function inUrl(value: string): string[] {
  const form = new URLSearchParams({ v: value }).toString().slice('v='.length);
  const strict = form.replaceAll('+', '%20').replaceAll('*', '%2A').replaceAll('%7E', '~');
  const relaxed = strict.replace(/%2[1789A]/g, decodeURIComponent);
  return [form, strict, relaxed, strict.replace(/%../g, (code) => code.toLowerCase())];
}

/** Alone, and inside a longer text such as Basic authentication's "user:password", where it can start at three offsets. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  const inside = [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  });
  return [bytes.toString('base64'), ...inside].filter((text) => text.length >= MIN_PIECE_LENGTH);
}

/** A log may put its own words before each line. The markers around a key are left, since the rules go by them. */
export const linesOf = (value: string) =>
  value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'));

function spellings(value: string): string[] {
  if (value.length > MAX_RESPELT_LENGTH) return [value];
  const lines = value.includes('\n') ? linesOf(value) : [];
  return [value, ...inBash(value), JSON.stringify(value).slice(1, -1), ...inUrl(value), ...inBase64(value), ...lines];
}

export const spellingsOf = (values: readonly string[]): string[] =>
  [...new Set(values.flatMap(spellings))].filter(Boolean);
