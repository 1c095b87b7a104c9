/** Deeper values would overflow the stack of whatever validates or serializes them. */
const MAX_DEPTH = 64;
/** Parsed, a few MiB of brackets would take over a hundred MiB. */
const MAX_VALUES = 100_000;

export const TOO_DEEP = `The message nests more than ${MAX_DEPTH} levels deep. Send flatter JSON.`;
export const TOO_MANY_VALUES = `The message holds more than ${MAX_VALUES} values. Send fewer.`;

export function nestsTooDeep(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((item) => nestsTooDeep(item, levelsLeft - 1));
}

/** Counts before the text is parsed: outside strings, a value follows each comma and opening bracket. */
export function holdsTooManyValues(json: string): boolean {
  if (json.length < MAX_VALUES) return false;
  let values = 1;
  let isInString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') isInString = !isInString;
    else if (character === '\\') index++;
    else if (!isInString && (character === ',' || character === '[' || character === '{')) values++;
  }
  return values > MAX_VALUES;
}
