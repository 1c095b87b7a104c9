import { subjectOf } from '../../audit/history-text.ts';
import { visible } from '../../calls/approvals/wording.ts';
import { NotFoundError } from '../../support/errors.ts';
import { requireCall } from '../data/call.ts';
import { chunksOf, MAX_SEARCH_LENGTH, outputOf, PAGE_BYTES, pageAt, search } from '../data/output.ts';
import { Failure } from '../failure.ts';
import type { Handler } from '../page.ts';
import type { Visit } from '../site.ts';
import template from '../views/output.hbs';
import { textField } from '../visits.ts';

async function requireOutput(visit: Visit, id: string) {
  const call = await requireCall(visit, id);
  const output = await outputOf(visit, call);
  if (!output) throw new NotFoundError('No output that you may see is kept for this call.');
  return { record: call.record, output };
}

/** A page of the output from the byte `from` on or, with `find`, the lines from there that hold that text. */
export const outputPage: Handler = async (visit, { params, query }) => {
  const { record, output } = await requireOutput(visit, params.id);
  const { size } = output;
  const find = textField(query, 'find') ?? '';
  const from = Number(textField(query, 'from') ?? 0);
  if (!Number.isInteger(from) || from < 0 || from > size) throw new Failure(400, `"from" must be from 0 to ${size}.`);
  if (find.length > MAX_SEARCH_LENGTH) throw new Failure(400, `Search for at most ${MAX_SEARCH_LENGTH} characters.`);

  const subject = visible(subjectOf(record));
  const common = { id: record.id, subject, find, maxSearchLength: MAX_SEARCH_LENGTH };
  const title = `Output of ${subject}`;
  if (find) {
    const { matches, next } = await search(output, find, from, visit.signal);
    const more = next !== undefined && new URLSearchParams({ find, from: String(next) }).toString();
    return { template, title, model: { ...common, matches, more } };
  }
  const to = Math.min(size, from + PAGE_BYTES);
  const earlier = from > 0 && `from=${Math.max(0, from - PAGE_BYTES)}`;
  const later = to < size && { next: `from=${to}`, last: `from=${size - PAGE_BYTES}` };
  return { template, title, model: { ...common, from, to, size, earlier, later, text: await pageAt(output, from) } };
};

export const download: Handler = async (visit, { params }) => {
  const { record, output } = await requireOutput(visit, params.id);
  return { fileName: `${record.id}.txt`, chunks: chunksOf(output) };
};
