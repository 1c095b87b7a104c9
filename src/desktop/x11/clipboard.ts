import type { Property, Transfer, XEvent } from 'x11';
import { UserError } from '../../support/errors.ts';
import type { Connection } from './connection.ts';

const MAX_BYTES = 1024 * 1024;
/** A request holds less than 256 KiB. */
const CHUNK_BYTES = 128 * 1024;
const [REPLACE, APPEND] = [0, 2];
const NEW_VALUE = 0;
const UTF8_TARGETS = ['UTF8_STRING', 'text/plain;charset=utf-8'];
const TOO_LONG = 'Clipboard text is limited to 1 MiB. Pass longer text through a file.';
const NO_ANSWER = 'The application that holds the clipboard did not answer. Copy the text again.';

const changeOf = (window: number, atom: number) => (event: XEvent) =>
  event.name === 'PropertyNotify' && event.wid === window && event.atom === atom && event.state === NEW_VALUE
    ? event
    : undefined;

/** Deleting the property, as this does, asks the owner for the next piece. */
async function take(x: Connection, window: number, property: number): Promise<Property> {
  const value = await x.ask('GetProperty', 1, window, property, 0, 0, MAX_BYTES / 4);
  if (value.bytesAfter > 0) throw new UserError(TOO_LONG);
  return value;
}

/** Follows an INCR transfer. It goes on past the limit, because an owner left halfway may serve nobody else. */
async function receive(x: Connection, window: number, property: number): Promise<Buffer> {
  const incremental = await x.atom('INCR');
  const whole = await x.ask('GetProperty', 0, window, property, 0, 0, 0);
  if (whole.type !== incremental) return (await take(x, window, property)).data;
  const pieces: Buffer[] = [];
  for (let total = 0; total <= 64 * MAX_BYTES; ) {
    await x.event(() => x.client.DeleteProperty(window, property), changeOf(window, property), NO_ANSWER);
    const { data, bytesAfter } = await x.ask('GetProperty', 0, window, property, 0, 0, MAX_BYTES / 4);
    total += data.length + bytesAfter;
    if (total <= MAX_BYTES) pieces.push(data);
    if (data.length > 0) continue;
    x.client.DeleteProperty(window, property);
    if (total > MAX_BYTES) break;
    return Buffer.concat(pieces);
  }
  throw new UserError(TOO_LONG);
}

export async function readClipboard(x: Connection): Promise<string> {
  const [clipboard, property] = await Promise.all([x.atom('CLIPBOARD'), x.atom('_SYSGATE_TRANSFER')]);
  if (!(await x.ask('GetSelectionOwner', clipboard))) return '';
  const window = x.hiddenWindow();
  try {
    for (const [name, encoding] of [
      ['UTF8_STRING', 'utf8'],
      ['STRING', 'latin1'],
    ] as const) {
      const target = await x.atom(name);
      const answer = await x.event(
        () => x.client.ConvertSelection(window, clipboard, target, property, 0),
        (event) => (event.name === 'SelectionNotify' && event.requestor === window ? event : undefined),
        NO_ANSWER,
      );
      if (answer.property) return (await receive(x, window, property)).toString(encoding);
    }
    throw new UserError('The clipboard holds something other than text. Copy some text first.');
  } finally {
    x.client.DestroyWindow(window);
  }
}

/** In X11 the clipboard is a promise by its owner to answer, so the text lasts as long as the connection. */
export class ClipboardOwner {
  readonly #window: number;
  #offers = new Map<number, { type: number; bits: number; data: Buffer }>();

  constructor(private readonly x: Connection) {
    this.#window = x.hiddenWindow();
    x.client.on('event', (event: XEvent) => event.name === 'SelectionRequest' && this.#answer(event));
  }

  async write(text: string): Promise<void> {
    const { x } = this;
    if (Buffer.byteLength(text) > MAX_BYTES) throw new UserError(TOO_LONG);
    const [clipboard, targets, timestamp, atomType, integerType, stringType, ...utf8Targets] = await Promise.all([
      x.atom('CLIPBOARD'),
      x.atom('TARGETS'),
      x.atom('TIMESTAMP'),
      x.atom('ATOM'),
      x.atom('INTEGER'),
      x.atom('STRING'),
      ...UTF8_TARGETS.map((name) => x.atom(name)),
    ]);
    // Changing a property is the way to learn the server's time.
    const { time } = await x.event(
      () => x.client.ChangeProperty(REPLACE, this.#window, timestamp, integerType, 32, []),
      changeOf(this.#window, timestamp),
    );
    const words = (values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
    const data = Buffer.from(text);
    this.#offers = new Map(utf8Targets.map((type) => [type, { type, bits: 8, data }]));
    const latin1 = Buffer.from(text, 'latin1');
    if (latin1.toString('latin1') === text) this.#offers.set(stringType, { type: stringType, bits: 8, data: latin1 });
    this.#offers.set(timestamp, { type: integerType, bits: 32, data: words([time]) });
    this.#offers.set(targets, { type: atomType, bits: 32, data: words([targets, ...this.#offers.keys()]) });
    x.client.SetSelectionOwner(this.#window, clipboard, time);
    await x.sync();
  }

  #answer(request: Transfer): void {
    const { client } = this.x;
    const offer = this.#offers.get(request.target);
    const property = offer ? request.property || request.target : 0;
    for (let at = 0; offer && (at === 0 || at < offer.data.length); at += CHUNK_BYTES) {
      const piece = offer.data.subarray(at, at + CHUNK_BYTES);
      client.ChangeProperty(at === 0 ? REPLACE : APPEND, request.requestor, property, offer.type, offer.bits, piece);
    }
    const { time, requestor, selection, target } = request;
    client.SendEvent(requestor, 0, 0, { name: 'SelectionNotify', time, requestor, selection, target, property });
  }
}
