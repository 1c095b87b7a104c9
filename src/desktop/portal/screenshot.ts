// The Screenshot portal saves the whole desktop among the user's pictures. The file is read and removed at once.
import { readFile, rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Variant } from '@jellybrick/dbus-next';
import { PNG } from 'pngjs';
import { whileGuarded } from '../../linux/dialogs/guard.ts';
import { installCommand } from '../../linux/packages.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import type { Rect, Screenshot } from '../screen.ts';
import { visiblePart } from '../wayland/monitors.ts';
import { type Session, UNINTERRUPTED, Unsupported } from '../wayland/programs.ts';
import { encodePng } from '../x11/png.ts';
import type { KeptBus } from './bus.ts';
import { type Options, portal, request, versionOf } from './request.ts';
import type { PortalTraits } from './shell.ts';

const CLOSING_MS = 3000;

async function takeFile({ uri }: Options): Promise<Buffer> {
  try {
    const path = fileURLToPath(String(uri?.value));
    return await readFile(path).finally(() => rm(path));
  } catch (error) {
    throw new UserError(`The desktop's screenshot could not be read and removed: ${messageOf(error)}`);
  }
}

const REQUEST = {
  target: portal('Screenshot'),
  member: 'Screenshot',
  signature: 's',
  values: [''],
  options: { interactive: new Variant('b', false) },
  subject: 'a screenshot',
  advice:
    'Use desktop_snapshot. The user can check that screenshots are allowed in the privacy settings, and that their ' +
    'Pictures folder exists.',
  // GNOME's dialog stays open, and saves a picture whenever the user allows it.
  whenLate: (results: Options) => void takeFile(results).catch(() => {}),
};

/** The picture of `area`, from one of `desktop`, which on a scaled monitor has more pixels than the desktop does. */
function crop(file: Buffer, desktop: Rect, area: Rect) {
  const picture = PNG.sync.read(file);
  const density = picture.width / desktop.width;
  const inPicture = (length: number) => Math.floor(length * density);
  const [left, top] = [inPicture(area.x - desktop.x), inPicture(area.y - desktop.y)];
  const size = { width: inPicture(area.width), height: Math.min(inPicture(area.height), picture.height - top) };
  const part = new PNG(size);
  PNG.bitblt(picture, part, left, top, size.width, size.height);
  // From red, green, blue, alpha to the blue, green, red, unused that the encoder takes.
  const pixels = Buffer.concat([part.data.swap32().subarray(1), Buffer.alloc(1)]);
  return { pixels, size, density };
}

export class PortalCamera {
  #isAllowed = false;
  /** One at a time, since KDE names the file by the second. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly env: Session['env'],
    private readonly bus: KeptBus,
    private readonly traits: PortalTraits,
  ) {}

  async requirePortal(): Promise<void> {
    if (await versionOf(await this.bus.get(), REQUEST.target)) return;
    throw new Unsupported(
      `Screenshots cannot be taken: ${this.traits.name}'s Screenshot portal does not answer.`,
      installCommand(this.traits.portalPackage),
    );
  }

  async capture(desktop: Rect, wanted: Rect | undefined, maxSide: number, signal: AbortSignal): Promise<Screenshot> {
    const area = visiblePart(wanted ?? desktop, desktop);
    const taking = this.#last.then(() => this.#take(signal));
    this.#last = taking.catch(() => {});
    const { pixels, size, density } = crop(await unlessAborted(taking, signal), desktop, area);
    const scale = Math.min(1, maxSide / Math.max(area.width, area.height));
    return { png: await encodePng(pixels, size, Math.min(1, scale / density)), area, scale };
  }

  /** Lets a screenshot that is under way arrive, so that its file is removed. */
  async close(): Promise<void> {
    await inTime(CLOSING_MS, this.#last);
  }

  /** Once asked for, it is seen through even if the call is cancelled, for only the answer names the file. */
  async #take(signal: AbortSignal): Promise<Buffer> {
    await this.requirePortal();
    const bus = await this.bus.get();
    signal.throwIfAborted();
    const ask = () => request(bus, REQUEST, UNINTERRUPTED);
    // The first may bring a consent dialog, whose button no caller may press.
    const results = await (this.#isAllowed ? ask() : whileGuarded(this.env, ask));
    this.#isAllowed = true;
    return takeFile(results);
  }
}
