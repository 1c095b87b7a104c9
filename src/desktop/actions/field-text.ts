// What a field holds before and after typing. Applications change text as it arrives: they correct spelling, swap
// quotes, complete an address, or start a new paragraph. That is no failure, but the caller is told what is there now.
import { UserError } from '../../support/errors.ts';
import { EMBEDDED } from '../atspi/hypertext.ts';
import type { Address, TreeLimits } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { quote, quoteAround } from '../view/format.ts';
import { proseOf } from '../view/read/prose.ts';
import { tokensOf } from './tokens.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

/** Text that is not as typed is taken as final once it has stayed the same for this long. */
const SETTLED_MS = 700;
/** The same for text that is short of what was typed, since a slow application may still be working through the keys. */
const STALLED_MS = 8000;
const MAX_ARRIVAL_MS = 30_000;
const IN_VIEW: TreeLimits = { maxDepth: 30, maxNodes: 2000, deadlineMs: 3000, asDocument: true, wholeText: true };

export const isPassword = ({ widget }: Element): boolean => widget.role === 'password text';
export const isEditable = ({ widget }: Element): boolean => widget.states.includes('editable');
export const isMultiline = ({ widget }: Element): boolean => widget.states.includes('multiline');
export const isSheetCell = ({ widget }: Element): boolean => widget.address.sheet !== undefined;
/** Keys for a sheet itself go to its current cell. */
export const isInSheet = (field: Element): boolean =>
  isSheetCell(field) || (isEditable(field) && /^(table|document spreadsheet)$/.test(field.widget.role));
/** Its text is spread over paragraphs, and typing may make more. */
export const isInDocument = ({ widget }: Element): boolean => /^(paragraph|heading|document .*)$/.test(widget.role);

/** Applications swap signs as they are typed, such as * for × or straight quotes for curly ones. */
const comparable = (text: string): string => text.replace(/[\p{P}\p{Sm}]/gu, '.').replace(/[\u2028\u2029]/g, '\n');

const letterCount = (text: string): number => text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;

function firstDifference(before: string, now: string): number {
  let index = 0;
  while (index < before.length && before[index] === now[index]) index++;
  return index;
}

async function outermostEditable(address: Address, { accessibility, signal }: Turn): Promise<Address> {
  let outermost = address;
  for (const above of await accessibility.ancestors(address, signal)) {
    if (!(await accessibility.read(above, signal))?.states.includes('editable')) break;
    outermost = above;
  }
  return outermost;
}

/**
 * Runs `press`, and waits until a password field has grown by `text`. A slow application may answer a request to focus
 * the next field before it has handled the keys, and the rest of the password would then be typed there.
 */
export async function awaitPassword(
  field: Element,
  text: string,
  replaces: boolean,
  press: () => Promise<void>,
  turn: Turn,
) {
  const length = () => turn.accessibility.textLength(field.widget.address, turn.signal);
  const kept = replaces ? 0 : ((await length()) ?? 0);
  await press();
  // Toolkits count in characters or in UTF-16 units.
  const expected = [undefined, kept + [...text].length, kept + text.length];
  await comesTrue(async () => expected.includes(await length()), STALLED_MS, turn.signal);
}

/** Remembers what a field holds, to tell later what typing did to it. */
export class FieldText {
  /** Nothing for a field that cannot be read. */
  static async of(field: Element | undefined, turn: Turn): Promise<FieldText | undefined> {
    if (!field || !isEditable(field) || isPassword(field)) return undefined;
    const { accessibility, signal } = turn;
    const address = isInDocument(field) ? await outermostEditable(field.widget.address, turn) : field.widget.address;
    async function readParagraphs() {
      const { root } = await accessibility.tree(address, IN_VIEW, signal);
      return root && proseOf(root);
    }
    async function readField() {
      const text = await accessibility.readText(address, signal);
      // A page's rich-text field holds its paragraphs as children.
      return text?.includes(EMBEDDED) ? readParagraphs() : text;
    }
    const read = isInDocument(field) ? readParagraphs : readField;
    const before = await read();
    return before === undefined ? undefined : new FieldText(field, before, read, turn);
  }

  private constructor(
    private readonly field: Element,
    readonly before: string,
    private readonly read: () => Promise<string | undefined>,
    private readonly turn: Turn,
  ) {}

  hasChanged(ms: number): Promise<boolean> {
    return comesTrue(async () => (await this.read()) !== this.before, ms, this.turn.signal);
  }

  /** Whether the application has put an ending of its own after `text`, as an address bar does. */
  async hasCompleted(text: string): Promise<boolean> {
    const now = await this.read();
    return !isMultiline(this.field) && now !== undefined && now !== text && now.startsWith(text);
  }

  /** Gives a remark if the field holds something other than what was typed. Refuses if the text did not go in. */
  async confirm(text: string, replaces: boolean): Promise<string | undefined> {
    const { field, before } = this;
    const fits = (held: string) =>
      replaces ? comparable(held) === comparable(text) : comparable(held).includes(comparable(text));
    // Text that replaces the same text changes nothing.
    if (replaces && before === text && (await this.read()) === text) return undefined;
    const isCompleted = (held: string) => replaces && text !== '' && held.startsWith(text);
    const isDone = (held: string) => fits(held) || (held === before && isCompleted(held));
    const letters = letterCount(text) + (replaces ? 0 : letterCount(before));
    const isShort = (held: string) => !isSheetCell(field) && letterCount(held) < letters;
    const isLine = !isMultiline(field) && !isInDocument(field) && !isSheetCell(field);
    let tokens: string[] | undefined;
    const mayBeOnItsWay = async (held: string) => {
      // Text that replaced a selection of the same text fits without any change.
      if (isDone(held) || (held !== before && !isShort(held))) return false;
      if (isLine) tokens = await tokensOf(field, replaces ? text : before + text, held, this.turn);
      return !tokens;
    };
    const now = await this.#settled(isDone, mayBeOnItsWay);
    if (tokens) {
      return `The text went in. The application shows ${tokens.map(quote).join(', ')} beside the field, which now holds ${quote(now ?? '')}.`;
    }
    if (now === undefined || (replaces ? now === text : now.includes(text))) return undefined;
    const isUnchanged = now === before && !(replaces && (isSheetCell(field) || isInDocument(field)));
    if (!fits(now) && !isCompleted(now) && (isUnchanged || (isLine && letterCount(now) < letterCount(text)))) {
      throw new UserError(
        `${labelOf(field)} did not take the text as given, and now holds ${quote(now)}. Nothing was submitted. ` +
          'Check what the field accepts.',
      );
    }
    return `The text went in, and the application changed it. It now reads ${quoteAround(now, firstDifference(before, now))}.`;
  }

  async #settled(
    fits: (held: string) => boolean,
    mayBeOnItsWay: (held: string) => Promise<boolean>,
  ): Promise<string | undefined> {
    let now: string | undefined = this.before;
    let changedAt = performance.now();
    const isSettled = async () => {
      const held = await this.read();
      if (held !== now) changedAt = performance.now();
      now = held;
      if (held === undefined || (held !== this.before && fits(held))) return true;
      const stillMs = performance.now() - changedAt;
      return stillMs > SETTLED_MS && (!(await mayBeOnItsWay(held)) || stillMs > STALLED_MS);
    };
    await comesTrue(isSettled, MAX_ARRIVAL_MS, this.turn.signal);
    return now;
  }
}
