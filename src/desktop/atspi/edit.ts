import { UserError } from '../../support/errors.ts';
import { askFacts, supports } from './facts.ts';
import * as atspi from './protocol.ts';
import { statesOf } from './states.ts';
import { readText } from './text.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** A bus drops the connection that sends one of these. */
function checkText(text: string): void {
  if (text.includes('\0')) throw new UserError('The text holds a NUL character, which no widget takes. Remove it.');
}

/** Toolkits report success for a read-only widget, and Qt even changes it. */
async function isEditable(visit: Visit, address: Address): Promise<boolean> {
  const facts = await askFacts(visit, address);
  if (!facts || !supports(facts, 'EditableText')) return false;
  // A field of a browser is part of a hypertext. It ignores an edit, or makes it later and without the page's key events.
  if (supports(facts, 'Hyperlink')) return false;
  return statesOf(facts.stateWords, facts.role, visit.toolkit).includes('editable');
}

async function selectionOf(visit: Visit, address: Address): Promise<[number, number] | undefined> {
  if (!(await visit.ask(address, atspi.GetNSelections))) return undefined;
  const [start = 0, end = 0] = (await visit.askAll(address, atspi.GetSelection, 0)) ?? [];
  return start === end ? undefined : [Math.min(start, end), Math.max(start, end)];
}

export async function isCaretAtEnd(visit: Visit, address: Address): Promise<boolean> {
  const [selection, caret, length] = await Promise.all([
    selectionOf(visit, address),
    visit.number(address, 'Text', 'CaretOffset'),
    visit.number(address, 'Text', 'CharacterCount'),
  ]);
  return !selection && caret === length;
}

export async function moveCaretToEnd(visit: Visit, address: Address): Promise<boolean> {
  const length = await visit.number(address, 'Text', 'CharacterCount');
  return length !== undefined && (await visit.ask(address, atspi.SetCaretOffset, length)) === true;
}

export async function setText(visit: Visit, address: Address, text: string): Promise<boolean> {
  checkText(text);
  return (await isEditable(visit, address)) && (await visit.ask(address, atspi.SetTextContents, text)) === true;
}

/** GTK 4's text view edits but never replies. Calls are handled in order, so its length tells whether it worked. */
async function changeLength(visit: Visit, address: Address, method: atspi.Method<[boolean]>, ...values: unknown[]) {
  const length = () => visit.number(address, 'Text', 'CharacterCount');
  const before = await length();
  visit.tell(address, method, ...values);
  return (await length()) !== before;
}

export async function insertText(visit: Visit, address: Address, text: string): Promise<boolean> {
  checkText(text);
  if (!(await isEditable(visit, address))) return false;
  const selection = await selectionOf(visit, address);
  if (selection && !(await changeLength(visit, address, atspi.DeleteText, ...selection))) return false;
  if (text === '') return true;
  const at = Math.max(0, selection?.[0] ?? (await visit.number(address, 'Text', 'CaretOffset')) ?? 0);
  // Qt counts UTF-16 units throughout. GTK counts characters in offsets, but bytes in the length.
  const [length, advance] =
    visit.toolkit === 'qt' ? [text.length, text.length] : [Buffer.byteLength(text), [...text].length];
  if (!(await changeLength(visit, address, atspi.InsertText, at, text, length))) return false;
  await visit.ask(address, atspi.SetCaretOffset, at + advance);
  return true;
}

export async function selectText(visit: Visit, address: Address, start: number, end: number): Promise<boolean> {
  const text = visit.toolkit === 'qt' ? await readText(visit, address) : undefined;
  const [from, to] = [start, end].map((offset) => (text ? [...text].slice(0, offset).join('').length : offset));
  // GTK 4's text view never replies to these, and Qt's reply does not say whether they worked.
  if (await selectionOf(visit, address)) visit.tell(address, atspi.SetSelection, 0, from, to);
  else visit.tell(address, atspi.AddSelection, from, to);
  const selection = await selectionOf(visit, address);
  return selection ? selection[0] === from && selection[1] === to : from === to;
}
