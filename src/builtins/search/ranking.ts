import MiniSearch from 'minisearch';
import type { ToolListing } from '../../catalog/tool.ts';
import { relatedStems, stemsOf } from './vocabulary.ts';

const FIELD_WEIGHTS = { name: 2, description: 1, parameters: 0.4 };
const RELATED_WEIGHT = 0.5;
/** A match below this share of the best one is noise. */
const MIN_SHARE = 0.2;
const MIN_PREFIX_LENGTH = 3;
const MIN_TYPO_LENGTH = 5;

function documentOf({ name, title = '', description, inputSchema }: ToolListing, id: number) {
  const properties = (inputSchema.properties ?? {}) as Record<string, { description?: string; enum?: unknown[] }>;
  const parameters = Object.entries(properties).flatMap(([key, value]) => [key, value.description, value.enum]);
  return { id, name: `${name} ${title}`, description, parameters: parameters.join(' ') };
}

let latest: { key: string; index: MiniSearch } | undefined;

/** The tools differ by caller and after a reload, so the index is kept only while they are the same. */
function indexOf(tools: readonly ToolListing[]): MiniSearch {
  const documents = tools.map(documentOf);
  const key = JSON.stringify(documents);
  if (latest?.key === key) return latest.index;
  const index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: stemsOf,
    searchOptions: { boost: FIELD_WEIGHTS, tokenize: (stem) => [stem] },
  });
  index.addAll(documents);
  latest = { key, index };
  return index;
}

/** Each tool's score for one word. Its best form counts once, so a word with many synonyms weighs no more. */
function scoresFor(index: MiniSearch, stem: string): Map<number, number> {
  const scores = new Map<number, number>();
  const prefix = stem.length >= MIN_PREFIX_LENGTH;
  for (const { id, score } of index.search(stem, { prefix })) scores.set(id, score);
  for (const { id, score } of relatedStems(stem).flatMap((related) => index.search(related))) {
    scores.set(id, Math.max(scores.get(id) ?? 0, score * RELATED_WEIGHT));
  }
  if (scores.size > 0 || stem.length < MIN_TYPO_LENGTH) return scores;
  return new Map(index.search(stem, { fuzzy: 1 }).map(({ id, score }) => [id, score]));
}

/** The tools that fit a request in plain words, best first. A tool's exact name outranks everything. */
export function rankTools(tools: readonly ToolListing[], query: string): ToolListing[] {
  const index = indexOf(tools);
  const totals = new Map<number, number>();
  for (const stem of new Set(stemsOf(query))) {
    for (const [id, score] of scoresFor(index, stem)) totals.set(id, (totals.get(id) ?? 0) + score);
  }
  const ranked = [...totals].sort(([, a], [, b]) => b - a);
  const best = ranked[0]?.[1] ?? 0;
  const matches = ranked.flatMap(([id, score]) => (score >= best * MIN_SHARE && tools[id]) || []);
  const named = tools.filter(({ name }) => name.toLowerCase() === query.trim().toLowerCase());
  return [...new Set([...named, ...matches])];
}
