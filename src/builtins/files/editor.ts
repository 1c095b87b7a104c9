// Carries out file_edit's calls. An edit is a change, which changes/ saves, writes, checks and can put back.
import { dirname, join, resolve } from 'node:path';
import { textResult } from '../../catalog/content.ts';
import type { CallContext } from '../../catalog/context.ts';
import { ChangeJob } from '../../changes/make.ts';
import type { ChangeMaker, Examined } from '../../changes/maker.ts';
import type { Site } from '../../changes/site.ts';
import type { Config, ToolsetConfig } from '../../config/types.ts';
import type { Part } from '../../hosts/part.ts';
import { explained, FileRefusal, reasonFor } from '../../linux/files/file-refusal.ts';
import { pageBytes } from '../../linux/files/page.ts';
import type { Roots } from '../../linux/files/place.ts';
import { decodeText } from '../../linux/files/text.ts';
import { inTurn } from '../../linux/files/turns.ts';
import { Changed, refuseIfBeingWritten, writeAtomically } from '../../linux/files/write.ts';
import { findProgram } from '../../process/environment.ts';
import { digestOf } from '../../support/digest.ts';
import { UserError } from '../../support/errors.ts';
import { expandHome } from '../../support/paths.ts';
import { checkExistence, contentDigest, type Draft, draftOf } from './draft.ts';
import { followUpsOf } from './follow-ups.ts';
import { LastView } from './last-view.ts';
import { type Found, withFile } from './opening.ts';
import { checkUsage, isEdit, type Request } from './parameters.ts';
import { numberedLines } from './view.ts';

const MAX_ATTEMPTS = 3;
const NO_CHANGE = 'No change: the file holds that already.';
const NOT_AS_APPROVED =
  'it has changed since the edit was approved, so nothing was written. View it, and edit it again';

interface Settings {
  readonly roots: Roots;
  readonly entry: ToolsetConfig<'files'>;
  readonly config: Config;
}

const basisOf = ({ realPath }: Found, { old }: Draft) => digestOf([realPath, contentDigest(old)]);

/** Returns the path of the copy, which is as private as the file. */
async function backUp({ place }: Found, bytes: Buffer): Promise<string> {
  if (!place)
    throw new UserError('create_backup works only on the gateway. Leave it out: UndoChange restores an edit.');
  const name = `.${place.name}.${new Date().toISOString().replace(/[:.]/g, '-')}.bak`;
  await writeAtomically({ ...place, name, entry: undefined }, bytes, { like: place.entry, ifUnchanged: true });
  return join(dirname(place.realPath), name);
}

/** One call on one machine. */
class FileCall {
  constructor(
    private readonly request: Request,
    private readonly site: Site,
    private readonly context: CallContext,
    private readonly settings: Settings,
  ) {}

  examine(): Promise<Examined> {
    return this.#withFile(async (found) => {
      if (!isEdit(this.request)) return { previews: [], followUps: [], basis: '' };
      const { shown: followUps } = this.#followUps(found);
      try {
        const draft = await this.#draft(found);
        const preview = draft.diff?.shown ?? { kind: 'text', text: NO_CHANGE };
        return { previews: [preview], followUps, basis: basisOf(found, draft) };
      } catch (error) {
        // Where a view needs approval, a refusal must not tell the caller what the file holds.
        const asksForViews = [this.settings.entry.confirm].flat().some((one) => one === true || one === 'file_edit');
        const reason = asksForViews && reasonFor(error);
        if (!reason) throw error;
        return { previews: [{ kind: 'text', text: `The edit will be refused: ${reason}.` }], followUps, basis: '' };
      }
    });
  }

  async run(job: ChangeJob): Part['result'] {
    if (!isEdit(this.request)) return { result: textResult(await this.#withFile((found) => this.#look(found))) };
    const after = (others: string, work: () => Part['result']) =>
      inTurn(`change ${this.site.remote?.name} ${others}`, this.context, work);
    // An edit that another writer has overtaken starts again.
    const attempt = async (number: number): Part['result'] => {
      const end = await this.#withFile((found) =>
        // So that no edit waits for its root's lock in a command's place.
        after(`under ${this.#followUps(found).lock}`, () => this.#edit(found, job)).catch((error) => {
          if (!(error instanceof Changed) || number === MAX_ATTEMPTS) throw error;
        }),
      );
      return end || attempt(number + 1);
    };
    return after(`of ${resolve(this.settings.roots[0], expandHome(this.request.file_path))}`, () => attempt(1));
  }

  async #look(found: Found): Promise<string> {
    if (this.request.operation !== 'view') {
      const { diff } = await this.#draft(found);
      return diff ? `Dry run: nothing was written.\n${diff.whole}` : NO_CHANGE;
    }
    const { text } = decodeText((await found.read?.())?.bytes ?? Buffer.alloc(0));
    const lines = numberedLines(text, this.request, pageBytes(this.settings.config.limits.maxOutputBytes));
    this.#lastView(found).remember(text);
    return lines;
  }

  async #edit(found: Found, job: ChangeJob): Part['result'] {
    const { request, context } = this;
    const approved = job.share.approved();
    const draft = await this.#draft(found);
    const { old, bytes, diff, isAppended } = draft;
    if (approved !== undefined && approved !== basisOf(found, draft)) throw new FileRefusal(NOT_AS_APPROVED);
    if (!diff) return { result: textResult(NO_CHANGE) };
    // The script looks for writers with perl, or else with GNU find. A machine without the first may lack both.
    if (old && !isAppended && found.place && !findProgram('perl')) await refuseIfBeingWritten(found.place);
    const backup = request.create_backup && old ? ` The old one is ${await backUp(found, old)}.` : '';

    const change = {
      about: { ...this.#about(found), tool: 'file_edit', isReversible: true, previews: [diff.shown] },
      followUps: this.#followUps(found),
      content: isAppended ? bytes.subarray(old?.length) : bytes,
      plan: {
        action: isAppended ? 'append' : 'write',
        file: found.realPath,
        // Another program may add lines too.
        expected: isAppended ? undefined : contentDigest(old),
        after: contentDigest(bytes),
      },
    };
    context.signal.throwIfAborted();
    const end = await job.changeFiles(change, (outcome, isMade) => {
      const done = `${old ? 'Edited' : 'Created'} the file.${backup} ${outcome}`.trim();
      return `${isMade ? done : `${outcome}\nThe edit was:`}\n${diff.whole}`;
    });
    // The diff shows the caller its own change, but not someone else's.
    const hasSeenAll = !draft.isStale || request.operation === 'create';
    if (end.change?.state === 'made' && hasSeenAll) this.#lastView(found).remember(draft.text);
    return end;
  }

  #withFile<T>(work: (found: Found) => Promise<T>): Promise<T> {
    const { request, site, settings } = this;
    const { file_path: path, operation } = request;
    const use = operation === 'view' ? 'read' : 'write';
    checkUsage(request);
    return withFile(site, { ...settings, path, use, signal: this.context.signal }, (found) => {
      checkExistence(found, request);
      return work(found);
    }).catch((error) => {
      throw explained(error, use === 'read' ? 'view' : 'edit', path);
    });
  }

  #draft(found: Found): Promise<Draft> {
    return draftOf(found, this.request, this.#lastView(found), this.context);
  }

  #lastView({ realPath }: Found): LastView {
    return new LastView(`${this.site.remote?.name ?? ''}${realPath}`, this.context);
  }

  #about({ realPath, root }: Found) {
    return { caller: this.context.caller.name, args: { file: realPath, root } };
  }

  #followUps(found: Found) {
    return followUpsOf(this.settings.entry.options, this.#about(found), this.site);
  }
}

export function fileEditor(settings: Settings): ChangeMaker {
  const { entry } = settings;
  // The pipeline has checked the arguments against the tool's parameters.
  return {
    entry,
    examine: (args, site, context) => new FileCall(args as Request, site, context, settings).examine(),
    start: (args, share) =>
      new ChangeJob(share, (job) => {
        const context = { ...share.context, signal: job.signal };
        return new FileCall(args as Request, share.site, context, settings).run(job);
      }),
    journal: {
      isReversible: true,
      followUps: (about, site) => followUpsOf(entry.options, about, site),
      async checkUndo({ args }, site, signal) {
        const path = String(args.file);
        await withFile(site, { ...settings, path, use: 'write', signal }, async () => {}).catch((error) => {
          throw explained(error, 'edit', path);
        });
      },
    },
  };
}
