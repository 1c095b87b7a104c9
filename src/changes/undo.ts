// An undo is a change of its own, whose edit is to restore what another change saved.
import { isUtf8 } from 'node:buffer';
import type { Preview } from '../catalog/approval.ts';
import { STATE_WORDS } from '../catalog/change.ts';
import type { CallContext } from '../catalog/context.ts';
import { reasonFor } from '../linux/files/file-refusal.ts';
import { digestOf } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { diffOf } from './diff.ts';
import { ChangeJob } from './make.ts';
import type { About, ChangeMaker } from './maker.ts';
import { askForReport, changeIn, NoReport, type SavedFile } from './report.ts';
import type { Site } from './site.ts';

const MAX_COMPARED_BYTES = 256 * 1024;

type JournalOfTool = NonNullable<ChangeMaker['journal']>;

async function previewOf({ path, was, now = '', current, saved }: SavedFile): Promise<Preview> {
  if (was.startsWith('link ')) return { kind: 'text', text: `${path} becomes a link to ${was.slice(5)} again.` };
  const canCompare = [current, saved].every((bytes) => bytes.length < MAX_COMPARED_BYTES && isUtf8(bytes));
  const textOf = (digest: string, bytes: Buffer) => (digest === 'absent' ? undefined : bytes.toString());
  const diff = canCompare ? await diffOf(path, textOf(now, current), textOf(was, saved)) : undefined;
  if (diff && !diff.shown.isCut) return diff.shown;
  // An undo cannot be made in smaller steps, and it writes nothing that its caller has chosen.
  return { kind: 'text', text: `${path} is ${was === 'absent' ? 'removed' : 'restored from its saved copy'}.` };
}

/** Throws a UserError that says why the change cannot be undone there, if so. */
async function examineUndo(tool: string, journal: JournalOfTool, id: string, site: Site, context: CallContext) {
  const refuse = (reason: string) => new UserError(`The change ${id} cannot be undone: ${reason}.`);
  const report = await askForReport(site, id, { shown_bytes: MAX_COMPARED_BYTES }, context.signal).catch((error) => {
    throw error instanceof NoReport ? refuse(`its machine gave no report. ${error.message.replace(/\.$/, '')}`) : error;
  });
  const { about: made, files, savedIn } = report;
  if (made?.tool !== tool) throw refuse('its saved copies are gone (limits.savedDays, limits.maxSavedTotalBytes)');
  const { state } = changeIn(report, made, site);
  if (report.isUndone) throw refuse('it has been undone already');
  if (state !== 'made' && state !== 'stuck') throw refuse(`it is not in force (${STATE_WORDS[state]})`);
  await journal.checkUndo?.(made, site, context.signal);
  const changed = files.find(({ was, after, now }) => after !== undefined && now !== after && now !== was);
  if (changed) {
    const ways = 'If ListChanges has a later change of it, undo that first. If not, mend it with a new edit';
    throw refuse(
      `${changed.path} has been changed since, and that would be lost. ${ways}. The old copy is in ${savedIn}`,
    );
  }
  const previews = await Promise.all(files.filter(({ now, was }) => now !== was).map(previewOf));
  const followUps = journal.followUps({ ...made, caller: context.caller.name }, site, id);
  // Restoring files cannot take back what an undo command has done.
  const isReversible = followUps.undo === undefined;
  const about: About = { ...made, caller: context.caller.name, previews, isReversible, undoes: id };
  return { about, files, followUps, basis: digestOf(files.map(({ now }) => now)) };
}

/** Takes back the changes of `tool`. Its one argument is `id`. */
export function undoMaker(tool: string, entry: ChangeMaker['entry'], journal: JournalOfTool): ChangeMaker {
  return {
    entry,
    async examine({ id }, site, context) {
      const { about, followUps, basis } = await examineUndo(tool, journal, String(id), site, context);
      return { previews: about.previews ?? [], followUps: followUps.shown, basis };
    },
    start: ({ id: given }, share) =>
      new ChangeJob(share, async (job) => {
        const [id, { site }] = [String(given), share];
        const context = { ...share.context, signal: job.signal };
        const { about, files, followUps, basis } = await examineUndo(tool, journal, id, site, context);
        if ((share.approved() ?? basis) !== basis) {
          throw new UserError('Nothing was undone, since a file has changed since that was approved. Call again.');
        }
        const plan = {
          action: 'restore',
          undoes: site.keyOf(id),
          file: files.map(({ path }) => path),
          expected: files.map(({ now = '' }) => now),
          after: files.map(({ was }) => was),
          looks_for_writers: !followUps.undo,
        };
        const diffs = about.previews?.map(({ text }) => text.trimEnd()) ?? [];
        const text = (outcome: string, isMade: boolean) =>
          (isMade ? [`Undid the change ${id}. ${outcome}`.trim(), ...diffs] : [outcome]).join('\n');
        return job.changeFiles({ about, followUps, plan }, text).catch((error) => {
          const reason = reasonFor(error);
          throw reason ? new UserError(`The change ${id} cannot be undone: ${reason}.`) : error;
        });
      }),
  };
}
