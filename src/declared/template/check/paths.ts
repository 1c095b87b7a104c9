// Paths that are built from values. A value that is joined to a folder must name something inside it.

import { basename, normalize } from 'node:path';
import { UserError } from '../../../support/errors.ts';
import type { Values } from '../variables.ts';
import { GAP } from '../words.ts';
import { isClosed, isPath } from './trust.ts';
import { type Hole, holesIn, type Trace, tracesIn, type Word, wordOf } from './word.ts';

/** The folder that a relative path counts as joined to: one that the config chose, or the private one where commands start. */
export type WorkingFolder = 'here' | 'private';

export interface PathRules {
  readonly workingFolder?: WorkingFolder;
  /** The command changes nothing, so it may be given the folder itself. */
  readonly isReadOnly: boolean;
}

export interface PathGuard {
  readonly against: 'path';
  /** The part of a path, between two slashes, that has values in it. */
  readonly name: Word;
  /** It stands in a fixed folder, a URL or the working folder; or it is the `first` name, before a fixed slash. */
  readonly place: 'folder' | 'url' | WorkingFolder | 'first';
  readonly isReadOnly: boolean;
}

/** A name, with the slash before it, or what ends one path and may start another. */
const NAMES = /\/?[^\s/"'=,:;]+|[\s"']/g;
const ORDINARY_NAME = 'x';

export function pathGuardsOf(word: Word, { workingFolder, isReadOnly }: PathRules): PathGuard[] {
  if (tracesIn(word).length === 0) return [];
  const holes = holesIn(word);
  const guards: PathGuard[] = [];
  let used = 0;
  let isUrl = false;
  let isQuery = false;
  for (const { 0: found, index } of word.text.matchAll(NAMES)) {
    const isJoined = found.startsWith('/');
    if (/^[\s"']/.test(found)) [isUrl, isQuery] = [false, false];
    if (isJoined && word.text.startsWith(':/', index - 2)) isUrl = true;
    const texts = found.slice(isJoined ? 1 : 0).split(GAP);
    const parts = texts.flatMap((text, at) => (at === 0 ? [text] : [holes[used++] ?? '', text]));
    const name = wordOf(parts);
    const guard = (place: PathGuard['place']) => guards.push({ against: 'path', name, place, isReadOnly });
    if (isUrl && texts[0]?.includes('?')) isQuery = true;
    if (tracesIn(name).length === 0 || isQuery) continue;
    const isWholePath = tracesIn(name).some(({ placeholder }) => isPath(placeholder.parameter));
    if (isJoined) guard(isUrl ? 'url' : 'folder');
    else if (index === 0) {
      if (workingFolder && !isWholePath) guard(workingFolder);
      if (word.text[found.length] === '/' && (workingFolder !== 'here' || isWholePath)) guard('first');
    }
    if (isUrl && found.includes('?')) isQuery = true;
  }
  return guards;
}

const SEPARATORS = { lines: /\n/, words: /\s+/, marks: /[\s,;:]+/, anywhere: /[\s,;:]+/ };

/** What a value may have become on its way into a hole. */
function textsOf({ placeholder, leads, cut, form, isFilled }: Trace, isExact: boolean, values: Values): string[] {
  const value = values.asSent(placeholder);
  const isUnknown = form === 'opaque' || form === 'piped' || form === 'laterLines';
  if (isUnknown || (value !== undefined && isClosed(placeholder.parameter)) || (isFilled && !value)) return [];
  const whole = value ?? '';
  if (form === 'basename') return [basename(whole)];
  if (form === 'afterSlash') return [whole.slice(whole.lastIndexOf('/') + 1)];
  if (isExact) return [whole];
  const pieces = cut ? whole.replace(/\n+$/, '').split(SEPARATORS[cut]) : [whole];
  // A script that tidies a name may leave nothing of one that has no letter or digit.
  const tidied = pieces.map((piece) => (/[\p{L}\p{N}]/u.test(piece) ? piece : piece.replace(/[^./]/g, '')));
  return leads && form !== 'mixed' ? tidied : tidied.map((piece) => piece || ORDINARY_NAME);
}

const NAME_ONE = 'Name one thing inside it.';
const ONE_ITEM =
  'only its first item would be joined to the folder. Send one item. The config can take more with {{#each}}.';
const PATH_TYPE = 'The config can take a whole path instead, with "type: path" and "under".';

/** What is wrong with a name in which the holes have these texts. It completes "<parameter> …". */
function faultOf({ name, place, isReadOnly }: PathGuard, texts: readonly string[]): string | undefined {
  const fixedTexts = name.text.split(GAP);
  const path = fixedTexts.map((text, at) => text + (texts[at] ?? '')).join('');
  if (place === 'first')
    return path === '' ? 'is empty, so the command would work in another folder. Name one.' : undefined;
  if (place === 'private') {
    const isOwnFolder = !isReadOnly && path !== '' && /^\.\/?$|^\.\.(\/|$)/.test(normalize(path));
    return isOwnFolder
      ? "names sysgate's own folder, where the command starts, or leads out of it. Send an absolute path."
      : undefined;
  }
  const names = (place === 'url' ? path.replace(/[?#].*/s, '').replace(/%2e/gi, '.') : path).split('/');
  if (names.includes('..')) return `leads out of its folder with "..". ${NAME_ONE} ${PATH_TYPE}`;
  if (place === 'here' && path.startsWith('/')) return `leads out of the working folder. ${NAME_ONE} ${PATH_TYPE}`;

  const unquoted = holesIn(name).flatMap(({ isUnquoted }, at) => (isUnquoted ? (texts[at] ?? '') : []));
  if (unquoted.some((text) => (isReadOnly ? /\s|(^|\/)\.[*?[]/ : /[\s*?[]/).test(text))) {
    return `holds a space or a wildcard, which would make several paths of it. ${NAME_ONE} The config can quote the variable.`;
  }
  if (isReadOnly) return undefined;
  const isFolderItself = names.every((one) => /^\.?$/.test(one) || (/^\.?\*+$/.test(one) && name.text.includes('*')));
  const isInsideFixedName = /^[^*?\0]+\0+[^*?\0]+$/.test(name.text);
  const isMissing = texts.every((text) => text === '') && !isInsideFixedName;
  if (!isFolderItself && !isMissing) return undefined;
  return (
    `is empty, absent or names the folder itself. ${NAME_ONE} ` +
    'The config can allow that with {{#if}} around the path, or with "readOnly: true".'
  );
}

/** Throws if a call's values would make the path name its folder, or leave it. */
export function checkPath(guard: PathGuard, values: Values): void {
  const choicesFor = ({ traces, is }: Hole) =>
    traces.flatMap((trace) => textsOf(trace, is === 'value', values).map((text) => ({ trace, text })));
  const choices = holesIn(guard.name).map(choicesFor);
  const turns = choices.reduce((most, { length }) => Math.max(most, length), 0);
  for (let turn = 0; turn < turns; turn++) {
    const chosen = choices.map((list) => list[turn] ?? list[0]);
    const placeholders = chosen.flatMap((choice) => choice?.trace.placeholder ?? []);
    const texts = chosen.map((choice) => choice?.text ?? ORDINARY_NAME);
    const fault = placeholders.some(({ leavesItemsBehind }) => leavesItemsBehind) ? ONE_ITEM : faultOf(guard, texts);
    if (!fault) continue;
    const named = [...new Set(placeholders.map(({ parameter }) => `"${parameter.name}"`))].join(' with ');
    throw new UserError(`${named} is part of a path, and ${fault}`);
  }
}
