import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { Element, KeyTarget, TypingOptions } from '../types.ts';
import {
  awaitPassword,
  FieldText,
  isEditable,
  isInDocument,
  isInSheet,
  isMultiline,
  isPassword,
  isSheetCell,
} from './field-text.ts';
import { focusElement, focusWindow } from './focus.ts';
import { enabledElement } from './places.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

export const MAX_TYPED_LENGTH = 20_000;
/** An edit through accessibility is made before it is answered, so this is only for an application that lags. */
const DIRECT_EDIT_MS = 1000;
/** A form may check new text on a timer, and until then ignore Return. GTK's file chooser does. */
export const BEFORE_SUBMIT_MS = 400;
const SKIP_MS = 2000;
/** Longer text may be read only in part, which proves nothing about what was added to it. */
const MAX_READ_BACK_LENGTH = 500_000;

export function checkedText(given: string): string {
  if ([...given].length > MAX_TYPED_LENGTH) {
    throw new UserError(`The text is longer than ${MAX_TYPED_LENGTH} characters. Type it in parts.`);
  }
  const text = given.replaceAll('\r\n', '\n');
  if (!/(?![\t\n])[\p{Cc}\p{Cs}]/u.test(text)) return text;
  throw new UserError('The text holds a control character or half of a character. Press special keys by name.');
}

/** Edits through accessibility. False if the field cannot be, or said yes and did nothing. */
export async function insert(
  field: Element,
  held: FieldText,
  text: string,
  replaces: boolean,
  turn: Turn,
): Promise<boolean> {
  const { accessibility, signal } = turn;
  const { address } = field.widget;
  turn.check();
  if (!replaces) return accessibility.insertText(address, text, signal);
  if (!(await accessibility.setText(address, text, signal))) return false;
  return text === held.before || held.hasChanged(DIRECT_EDIT_MS);
}

async function press(text: string, replaces: boolean, turn: Turn): Promise<void> {
  if (replaces) {
    await turn.screen.pressKey('a', ['ctrl'], turn);
    await turn.screen.pressKey('Delete', [], turn);
  }
  if (text) await turn.screen.typeText(text, turn);
}

/** Only a named field that can be read back is filled directly. Otherwise the application sees each key. */
async function enter(field: Element, held: FieldText, text: string, replaces: boolean, turn: Turn): Promise<void> {
  if (field.widget.role === 'paragraph' && text.includes('\n')) {
    // Only the Return key starts a paragraph. Ctrl+A would select the others too.
    const isCleared = replaces && (await insert(field, held, '', true, turn));
    return press(text, replaces && !isCleared, turn);
  }
  if (!(await insert(field, held, text, replaces, turn))) await press(text, replaces, turn);
}

/** A sheet may handle the key that passes over an empty cell only after the text that follows it. */
async function skipCell(key: string, turn: Turn): Promise<void> {
  const currentCell = async () => (await turn.view.focused(turn.signal))?.ref;
  const before = await currentCell();
  await turn.screen.typeText(key, turn);
  await comesTrue(async () => (await currentCell()) !== before, SKIP_MS, turn.signal);
}

/** Each Tab or line break ends the entry for one cell. */
async function typeEntries(text: string, turn: Turn): Promise<void> {
  for (const [, entry, end] of text.matchAll(/([^\t\n]*)([\t\n]?)/g)) {
    if (entry) await turn.screen.typeText(entry, turn);
    if (entry && end) {
      // The sheet may have suggested an ending from the cells above, which the next key would accept.
      await turn.screen.pressKey('Delete', [], turn);
      await turn.screen.typeText(end, turn);
    } else if (end) await skipCell(end, turn);
  }
}

/** Typing replaces what a cell holds, where Ctrl+A would select the whole sheet. Return then ends the entry. */
async function typeInCell(cell: Element, text: string, ends: boolean, turn: Turn) {
  const held = isSheetCell(cell) ? await FieldText.of(cell, turn) : undefined;
  if (text) {
    await typeEntries(ends && !/[\t\n]$/.test(text) ? `${text}\n` : text, turn);
    if (!ends) return undefined;
  } else {
    // An empty entry clears this one cell. Delete would clear all that are selected.
    await turn.screen.typeText(' ', turn);
    for (const key of ['BackSpace', 'Return']) await turn.screen.pressKey(key, [], turn);
  }
  return held?.confirm(text.split(/[\t\n]/)[0] ?? '', true);
}

async function focusedField({ ref, windowId }: KeyTarget, text: string, turn: Turn): Promise<Element | undefined> {
  if (ref === undefined) {
    await focusWindow(windowId, turn);
    // Keys also reach applications that have no accessibility.
    const field = await turn.view.focused(turn.signal).catch((error) => {
      if (error instanceof UserError) return undefined;
      throw error;
    });
    if (field && isInSheet(field)) return field;
    // Tab and Return may take the rest of the text elsewhere.
    return field && (isMultiline(field) ? /\t/ : /[\t\n]/).test(text) ? undefined : field;
  }
  const field = await enabledElement(ref, turn);
  if (/button|check box|menu|label/.test(field.widget.role) && field.widget.role !== 'spin button') {
    throw new UserError(`${labelOf(field)} takes no text. Click it, or choose a text field.`);
  }
  if (text.includes('\n') && isEditable(field) && !isMultiline(field) && !isInDocument(field) && !isInSheet(field)) {
    throw new UserError(`${labelOf(field)} holds one line. Leave out the line break; to press Return, use submit.`);
  }
  await focusElement(field, turn);
  return field;
}

/** The result is a remark, if the application changed the text. */
export async function type(
  target: KeyTarget,
  given: string,
  { clearFirst = false, submit = false, onOpenField }: TypingOptions,
  turn: Turn,
): Promise<string | undefined> {
  const text = checkedText(given);
  const field = await focusedField(target, text, turn);
  // A tab may carry the rest of the text on to a password field.
  if (field && !isPassword(field) && !text.includes('\t')) onOpenField?.();
  const isNamed = target.ref !== undefined;
  if (field && isInSheet(field) && (text || clearFirst)) {
    return typeInCell(field, text, isNamed || submit, turn);
  }
  let remark: string | undefined;
  const held = text || clearFirst ? await FieldText.of(field, turn) : undefined;
  if (text || clearFirst) {
    if (field && held && isNamed) await enter(field, held, text, clearFirst, turn);
    else if (field && isNamed && isPassword(field))
      await awaitPassword(field, text, clearFirst, () => press(text, clearFirst, turn), turn);
    else await press(text, clearFirst, turn);
    if (held && (clearFirst || held.before.length + text.length <= MAX_READ_BACK_LENGTH)) {
      // A paragraph is read back with those around it.
      remark = await held.confirm(text, clearFirst && !(isNamed && field?.widget.role === 'paragraph'));
    }
  }
  if (submit && text) await sleep(BEFORE_SUBMIT_MS, undefined, { signal: turn.signal });
  // The answer also shows that a stalled application has caught up, and so has run its timer before it sees Return.
  const hasCompleted = submit && text && (await held?.hasCompleted(text));
  if (clearFirst && hasCompleted) {
    // The ending is selected, and Return would accept it.
    await turn.screen.pressKey('Delete', [], turn);
    remark = await held?.confirm(text, true);
  }
  if (submit) await turn.screen.pressKey('Return', [], turn);
  return remark;
}
