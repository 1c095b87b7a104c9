import { UserError } from '../../support/errors.ts';
import type { NativeWindow, Point, Rect, Screenshot } from '../screen.ts';
import type { Observation, Scope, View } from '../types.ts';
import { orRefusal } from './absent.ts';
import { describeScreenshot, describeWindow, joinLines, listOf, nameWindow } from './format.ts';
import { bounds, overlap } from './geometry.ts';
import { type Baseline, baselineOf, differences, outline } from './outline.ts';
import type { Reader } from './reader.ts';
import { SeenWindows } from './seen-windows.ts';
import { FOR_LINES, type Survey } from './survey.ts';
import { listWindows } from './windows.ts';

/** Models scale down anything larger, which would put their coordinates off. */
const MAX_IMAGE_SIDE = 1568;
const MAX_BASELINES = 8;

type How = Parameters<View['observe']>[1];

function coverings(shown: readonly NativeWindow[], all: readonly NativeWindow[]): string[] {
  return shown.flatMap((window) => {
    const above = all.slice(all.findIndex(({ id }) => id === window.id) + 1);
    const cover = above.findLast(
      ({ id, area, minimized }) => !minimized && overlap(area, window.area) && !shown.some((own) => own.id === id),
    );
    return cover ? `The ${nameWindow(cover)} overlaps ${nameWindow(window)}. Focus the latter to see all of it.` : [];
  });
}

/** Takes one caller's screenshots and observations, and remembers them. */
export class Observer {
  readonly #seenWindows = new SeenWindows();
  /** By scope, least recently used first. */
  readonly #baselines = new Map<string, Baseline>();

  constructor(private readonly reader: Reader) {}

  async observe(scope: Scope, how: How, signal: AbortSignal): Promise<Observation> {
    const { screen } = await this.reader.connect(signal);
    const survey = await this.reader.surveyWhenReady(scope, signal, FOR_LINES);
    const all = await listWindows(screen, signal);
    const narrowed = survey.windows.length > 0;
    const windows = narrowed ? all.filter(({ id }) => survey.windows.some((own) => own.id === id)) : all;
    const shown = windows.filter(({ minimized }) => !minimized);
    const area = bounds(shown.map((window) => window.area));

    let image: Screenshot | UserError | undefined;
    if (how.screenshot && narrowed && !area) image = new UserError('The window is not showing. Focus it first.');
    else if (how.screenshot) {
      image = await orRefusal(screen.capture(narrowed ? area : undefined, MAX_IMAGE_SIDE, signal));
    }
    const screenshot = image instanceof UserError ? undefined : image;
    const region = screenshot?.area ?? area;
    if (region) this.#seenWindows.record(region, shown, all);

    const text = joinLines(
      windows.length > 0 && `Windows:\n${listOf(windows, 30, describeWindow)}`,
      this.#elements(scope, survey, how),
      image instanceof UserError && `No screenshot: ${image.message}`,
      screenshot && describeScreenshot(screenshot),
      ...(screenshot && narrowed && screen.knowsStacking ? coverings(shown, all) : []),
    );
    return { text, screenshot };
  }

  async capture(area: Rect | undefined, signal: AbortSignal): Promise<Screenshot> {
    const { screen } = await this.reader.connect(signal);
    const all = await listWindows(screen, signal);
    const screenshot = await screen.capture(area, MAX_IMAGE_SIDE, signal);
    const seen = all.filter((window) => !window.minimized && overlap(window.area, screenshot.area));
    this.#seenWindows.record(screenshot.area, seen, all);
    return screenshot;
  }

  async checkCoordinates(at: Point, windowId: string | undefined, signal: AbortSignal): Promise<void> {
    const all = await listWindows((await this.reader.connect(signal)).screen, signal);
    if (windowId) this.#seenWindows.checkInWindow(at, windowId, all);
    else this.#seenWindows.checkOnDesktop(at, all);
  }

  #elements({ ref, windowId, appName }: Scope, survey: Survey, { diff, maxElements }: How): string {
    const { refs } = this.reader;
    const key = JSON.stringify([ref, windowId, appName]);
    const before = diff ? this.#baselines.get(key) : undefined;
    const now = baselineOf(survey);
    this.#baselines.delete(key);
    // What a partial survey missed is presumed to be as it was.
    this.#baselines.set(key, before && survey.gaps.length > 0 ? new Map([...before, ...now]) : now);
    for (const oldest of [...this.#baselines.keys()].slice(0, -MAX_BASELINES)) this.#baselines.delete(oldest);

    if (!before?.size) return `Elements:\n${outline(survey, refs, { maxDepth: Infinity, maxElements })}`;
    const lines = differences(before, survey, refs, maxElements);
    const heading =
      lines.length > 0
        ? 'Changes since the last observation (~ changed, + new, - gone):'
        : 'No changes since the last observation.';
    return joinLines(heading, ...lines, ...survey.gaps, ...survey.notes);
  }
}
