// Many hosts' answers as one short text. Every line that a host wrote starts with a bar, and no other line does, so
// one host cannot speak for another.
import type { HostOutcome } from '../catalog/job.ts';
import { BoundedOutput } from '../support/bounded-output.ts';
import { counted } from '../support/units.ts';
import { type Answer, type Entry, entriesOf, LABELS } from './entries.ts';
import { quoted } from './quote.ts';

/** Less than this says nothing, so further entries are named without their text. */
const MIN_TEXT_BYTES = 400;
const CUT_NOTE_BYTES = 150;
const NEWLINE = Buffer.from('\n');

const size = (text: string) => Buffer.byteLength(text);

/** Such as "5 hosts: 1 failed, 4 ok." */
export function tally(outcomes: readonly HostOutcome[]): string {
  const counts = Object.entries(LABELS).flatMap(([outcome, label]) => {
    const count = outcomes.filter((host) => host.outcome === outcome).length;
    return count > 0 ? `${count} ${label}` : [];
  });
  return `${counted(outcomes.length, 'host')}: ${counts.join(', ')}.`;
}

function nameList(names: readonly string[], maxBytes: number): string {
  let room = maxBytes;
  const shown = names.filter((name, index) => {
    room -= name.length + 2;
    return room >= 0 || index === 0;
  });
  return shown.join(', ') + (shown.length < names.length ? ` and ${names.length - shown.length} more` : '');
}

const heading = ({ names, outcome }: Entry, maxBytes = Number.POSITIVE_INFINITY) =>
  `${LABELS[outcome]}: ${nameList(names, maxBytes)}`;

const lines = (...parts: string[]) => parts.filter(Boolean).join('\n');

/** The largest share such that texts below it are whole, the others are cut to it, and all fit. */
function shareOfRoom(sizes: readonly number[], room: number): number {
  let left = room;
  for (const [index, own] of [...sizes].sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (own > share) return share;
    left -= own;
  }
  return room;
}

export class Folded {
  /** Every entry, with all of its hosts and text, in pieces. */
  readonly pieces: Buffer[];
  readonly size: number;
  readonly #entries: (Entry & { body: Buffer; offset: number })[];

  /** Each entry gets an equal share of `maxBytes`, so that the last one is kept too. */
  constructor(
    private readonly summary: string,
    answers: readonly Answer[],
    maxBytes = Number.POSITIVE_INFINITY,
  ) {
    const entries = entriesOf(answers);
    const overhead = entries.reduce((sum, entry) => sum + size(heading(entry)) + CUT_NOTE_BYTES, size(summary));
    const share = Math.max(MIN_TEXT_BYTES, (maxBytes - overhead) / entries.length);
    this.pieces = [Buffer.from(summary)];
    let end = size(summary);
    this.#entries = entries.map((entry) => {
      const placed = { ...entry, body: quoted(entry.text, share), offset: end + 1 };
      for (const piece of [Buffer.from(heading(entry)), placed.body].filter(({ length }) => length > 0)) {
        this.pieces.push(NEWLINE, piece);
        end += 1 + piece.length;
      }
      return placed;
    });
    this.size = end;
  }

  get whole(): string {
    return Buffer.concat(this.pieces).toString();
  }

  /** The whole cut down to `maxBytes`. `advice` says where the whole is kept. */
  within(maxBytes: number, advice: string): string {
    const footer = `[Cut to fit; ${advice}.]`;
    const forNames = Math.floor(maxBytes / 8);
    let room = maxBytes - size(this.summary) - size(footer) - forNames - CUT_NOTE_BYTES;
    const headings: string[] = [];
    let needed = 0;
    for (const entry of this.#entries) {
      // Hosts that need attention are named in full for as long as there is room.
      const text = heading(entry, entry.outcome === 'ok' ? forNames / 2 : forNames * 3);
      needed += size(text) + 2 + Math.min(entry.body.length, MIN_TEXT_BYTES);
      if (needed > room) break;
      headings.push(text);
    }
    room -= size(headings.join('\n\n')) + 2;
    const shown = this.#entries.slice(0, headings.length);
    const share = shareOfRoom(
      shown.map(({ body }) => body.length),
      room,
    );
    const sections = shown.map(({ body, offset }, index) => lines(headings[index] ?? '', cutBody(body, share, offset)));
    const rest = this.#entries.slice(shown.length);
    const restNames = nameList(
      rest.flatMap(({ names }) => names),
      forNames,
    );
    const unshown = rest[0] ? `Not shown, from offset ${rest[0].offset}: ${restNames}` : '';
    return lines(this.summary, ...sections, unshown, footer);
  }
}

function cutBody(body: Buffer, maxBytes: number, offset: number): string {
  if (body.length <= maxBytes) return body.toString();
  const bounded = new BoundedOutput(Math.max(2, maxBytes - CUT_NOTE_BYTES));
  bounded.write(body);
  const cut = bounded.text(`this entry is at offset ${offset}`);
  // The cut may fall anywhere in a line, or in its bar.
  return cut.replace(/\n\|?\n(?=\[)/, '\n').replace(/^(\[\.\.\. .*\n)(?!\| )/m, '$1| ');
}
