// The masker. It replaces two kinds of secret by "[secret]": values that this process knows (known.ts), and values
// that their place or their form gives away (rules.ts). Mask first, and only then search, count, cut or page.
import { maskFingerprinted } from './fingerprints.ts';
import { maskKnown } from './known.ts';
import { LineMasker } from './lines.ts';

/** For a text that comes in parts of whole lines, such as a log's entries: gives a function to call on each in order. */
export function textMasker(): (part: string) => string {
  const masker = new LineMasker();
  const maskLine = (line: string) => masker.mask(maskFingerprinted(line));
  return (part) => maskKnown(part).split('\n').map(maskLine).join('\n');
}

/** `text` without its secrets, on as many lines as before. For a command's output, set `mask` in its ResultFormat. */
export const maskText = (text: string): string => textMasker()(text);
