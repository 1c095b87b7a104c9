// Brings a page up to date in place, so that nothing changes its meaning under the pointer or the focus:
//
// - An element is only ever updated from one that stands for the same thing.
// - A form that the server no longer offers stays, dead. So Tab and Enter go where they would have gone, and do nothing.
// - What has `data-stays` stays as it last was when the server no longer sends it.
// - Items change places only while the reader is elsewhere, and never if they hold a form.
import { all } from './dom.ts';

/** Set by the reader or by the script, and not by the server. */
const OWN_ATTRIBUTES = ['open', 'style'];

function keyOf(node: Node): string {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  const target = node.getAttribute('action') ?? node.getAttribute('href');
  return [node.nodeName, node.id, node.dataset.key, node.className, target].join(' ');
}

function copyAttributes(old: Element, fresh: Element): void {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !OWN_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

/** Text that only grows keeps its selection. */
function mergeText(old: Text, text: string): void {
  if (!text.startsWith(old.data)) old.data = text;
  else if (text.length > old.length) old.appendData(text.slice(old.length));
}

/** Growing output follows its end. A reader who has scrolled back keeps the text that they are reading. */
function mergeOutput(old: HTMLElement, fresh: HTMLElement): void {
  const [oldText, text] = [old.textContent ?? '', fresh.textContent ?? ''];
  const isAtEnd = old.scrollTop + old.clientHeight >= old.scrollHeight - 2;
  const isContinued = text.startsWith(oldText.trimEnd());
  const isGrowing = fresh.hasAttribute('data-growing');
  if (!isContinued && !isAtEnd && isGrowing) return;
  mergeChildren(old, fresh);
  if (isAtEnd && (isGrowing || isContinued)) old.scrollTop = old.scrollHeight;
  else if (!isContinued) old.scrollTop = 0;
}

function retire(old: ChildNode): void {
  const stays = old instanceof Element && old.matches('[data-stays], form, :has(form), :focus-within');
  if (!stays) return void old.remove();
  for (const form of old.matches('form') ? [old] : all('form[method=post]', old)) {
    form.setAttribute('data-gone', '');
    for (const button of all('button', form)) button.setAttribute('aria-disabled', 'true');
    for (const field of all('input', form)) field.setAttribute('readonly', '');
  }
}

/** For each child of `fresh`, the node that stands for it on the page, if any. One with an ID may be anywhere. */
function counterparts(old: Element, fresh: Element): Map<ChildNode, ChildNode | undefined> {
  const byKey = new Map<string, ChildNode[]>();
  for (const node of [...old.childNodes].reverse()) {
    const alike = byKey.get(keyOf(node)) ?? [];
    alike.push(node);
    byKey.set(keyOf(node), alike);
  }
  const find = (node: ChildNode) =>
    (node instanceof Element && document.getElementById(node.id)) || byKey.get(keyOf(node))?.pop();
  return new Map([...fresh.childNodes].map((node) => [node, find(node)]));
}

function mergeChildren(old: Element, fresh: Element): void {
  const pairs = counterparts(old, fresh);
  const kept = new Set(pairs.values());
  for (const node of [...old.childNodes]) if (!kept.has(node)) retire(node);
  const mayReorder = !old.matches(':hover, :focus-within, :has(form, [data-stays], .output)');

  // From the end, so that a new node goes before the next one that is known, and so after any that have only stayed.
  let next: ChildNode | null = null;
  for (const [node, counterpart] of [...pairs].reverse()) {
    if (counterpart) merge(counterpart, node);
    else insert(node, old, next);
    const placed = counterpart ?? node;
    if (placed.parentNode !== old) continue;
    if (mayReorder && placed.nextSibling !== next) old.insertBefore(placed, next);
    // Where nothing may be reordered, the spaces between elements are matched by chance, and mark no place.
    if (mayReorder || placed instanceof Element || placed.textContent?.trim()) next = placed;
  }
}

function insert(node: ChildNode, parent: Element, next: ChildNode | null): void {
  parent.insertBefore(node, next);
  for (const output of all('[data-growing]', parent)) if (node.contains(output)) output.scrollTop = output.scrollHeight;
}

export function merge(old: Node, fresh: Node): void {
  if (old instanceof Text) mergeText(old, fresh.textContent ?? '');
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement) || old.isEqualNode(fresh)) return;
  if (old.hasAttribute('data-growing') || fresh.hasAttribute('data-growing')) mergeOutput(old, fresh);
  else mergeChildren(old, fresh);
  copyAttributes(old, fresh);
}

addEventListener('submit', (event) => {
  if (event.target instanceof Element && event.target.hasAttribute('data-gone')) event.preventDefault();
});
