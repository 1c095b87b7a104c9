import { dirname, join } from 'node:path';
import type { Config } from '../../config/types.ts';
import { editText, readText } from '../../linux/files/edit.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import { OwnFiles } from '../../linux/files/own/list.ts';
import { pageBytes } from '../../linux/files/page.ts';
import { type Place, type Roots, regularFile, withPlace } from '../../linux/files/place.ts';
import { countLines, decodeText } from '../../linux/files/text.ts';
import { append, writeAtomically } from '../../linux/files/write.ts';
import type { Requester } from '../../support/limiter.ts';
import { expandHome } from '../../support/paths.ts';
import { changedText, checkSize } from './changes.ts';
import { LastView } from './last-view.ts';
import { checkUsage, type Request } from './parameters.ts';
import { guardFor } from './profile.ts';
import { numberedLines } from './view.ts';

/** Lines are held and compared one by one. */
const MAX_LINES = 250_000;
/** The diff runs on the gateway's own thread. */
const DIFF_TIMEOUT_MS = 250;
const CREATING = ['create', 'append', 'prepend'];

function checkLineCount(text: string): void {
  if (countLines(text) > MAX_LINES) throw new FileRefusal(`an edit is limited to files of ${MAX_LINES} lines`);
}

async function unifiedDiff({ realPath, entry }: Place, before: string, after: string): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(entry ? realPath : '/dev/null', realPath, before, after, undefined, undefined, options) ??
    `[Too many changes to show as a diff: ${countLines(before)} lines before, ${countLines(after)} after.]`
  );
}

/** Returns the path of the copy, which is as private as the file. */
async function backUp(place: Place, bytes: Buffer): Promise<string> {
  const name = `.${place.name}.${new Date().toISOString().replace(/[:.]/g, '-')}.bak`;
  await writeAtomically({ ...place, name, entry: undefined }, bytes, { like: place.entry, ifUnchanged: true });
  return join(dirname(place.realPath), name);
}

function checkCreation(place: Place, request: Request): void {
  if (request.file_path.endsWith('/')) throw new FileRefusal("it names a folder. Add the file's name");
  if (place.entry && request.operation === 'create' && !request.overwrite) {
    throw new FileRefusal('it exists already. Edit it, or set overwrite to true');
  }
}

async function edit(old: Buffer, place: Place, request: Request, requester: Requester): Promise<string> {
  checkCreation(place, request);
  const file = decodeText(old);
  checkLineCount(file.text);
  const lastView = new LastView(place.realPath, requester);
  const isStale = await lastView.isOutdatedBy(file.text);
  if (isStale && request.line_number) {
    throw new FileRefusal('it has changed since you last saw it, so line_number is stale. View it again');
  }
  const text = await changedText(file, request, requester);
  const bytes = file.encode(text);
  checkSize(bytes.length);
  checkLineCount(text);
  if (place.entry && bytes.equals(old)) return 'No change: the file holds that already.';
  const diff = await unifiedDiff(place, file.text, text);
  if (request.dry_run) return `Dry run: nothing was written.\n${diff}`;
  requester.signal.throwIfAborted();
  const backup = request.create_backup && place.entry ? ` The old one is ${await backUp(place, old)}.` : '';
  if (request.operation === 'append') await append(place, bytes, old.length);
  else await writeAtomically(place, bytes, { ifUnchanged: true });
  // The diff shows the caller its own change, but not someone else's.
  if (!isStale || request.operation === 'create') await lastView.remember(text);
  return `${place.entry ? 'Edited' : 'Created'} the file.${backup}\n${diff}`;
}

async function view(place: Place, request: Request, requester: Requester, maxBytes: number): Promise<string> {
  const { text } = decodeText(await readText(place));
  const lines = numberedLines(text, request, maxBytes);
  await new LastView(place.realPath, requester).remember(text);
  return lines;
}

/** Refuses a wrong request, and a path that is closed. It reads no file, since nobody has approved that yet. */
export async function checkRequest(request: Request, roots: Roots, config: Config): Promise<undefined> {
  checkUsage(request);
  const isView = request.operation === 'view';
  const guard = guardFor(isView ? 'read' : 'write', new OwnFiles(config), config);
  await withPlace(
    { roots, path: expandHome(request.file_path), action: isView ? 'view' : 'edit', guard },
    async (place) => {
      if (CREATING.includes(request.operation)) checkCreation(place, request);
      else regularFile(place);
    },
  );
}

/** Carries out `file_edit` calls within `roots`. */
export function fileEditor(roots: Roots, config: Config) {
  return (request: Request, requester: Requester): Promise<string> => {
    checkUsage(request);
    const path = expandHome(request.file_path);
    const own = new OwnFiles(config);
    if (request.operation === 'view') {
      return withPlace({ roots, path, action: 'view', guard: guardFor('read', own, config) }, (place) =>
        view(place, request, requester, pageBytes(config.limits.maxOutputBytes)),
      );
    }
    const mayBeNew = CREATING.includes(request.operation);
    return editText({ roots, path, requester, mayBeNew, guard: guardFor('write', own, config) }, (old, place) =>
      edit(old, place, request, requester),
    );
  };
}
