import { timeText } from '../../support/clock-text.ts';
import { counted } from '../../support/units.ts';
import { activityQueryIn } from '../data/activity.ts';
import { type Counts, tally } from '../data/tally.ts';
import type { Handler } from '../page.ts';
import template from '../views/chart.hbs';

const BARS = 48;
/** In the units of the drawing, which is stretched to the page's width. */
const HEIGHT = 100;
const BAR_PITCH = 10;
/** One failure among thousands of calls can still be seen. */
const MIN_HEIGHT = 3;

const minuteText = (milliseconds: number) => timeText(new Date(milliseconds)).slice(0, -3);
const signInsText = ({ calls }: Counts) => counted(calls, 'failed sign-in');
const callsText = ({ calls, failed, refused }: Counts) =>
  `${counted(calls, 'call')}, ${failed} failed, ${refused} refused`;

/** A request of its own, since counting reads far more of the history than a page of calls does. */
export const chart: Handler = async (visit, req) => {
  const query = activityQueryIn(req.query);
  const { from, to, spans, total, gap } = await tally(visit, query, BARS);
  const isOfSignIns = query.show === 'sign-ins';
  const countsText = isOfSignIns ? signInsText : callsText;
  const peak = Math.max(1, ...spans.map(({ calls }) => calls));
  const spanMs = (to - from) / BARS;

  // Each layer of a bar starts at the bottom, and covers the layer before it.
  const layersOf = ({ calls, failed, refused }: Counts) =>
    Object.entries({ calls, refused: refused && refused + failed, failed })
      .filter(([, count]) => count > 0)
      .map(([kind, count]) => {
        const height = Math.max(MIN_HEIGHT, (count / peak) * HEIGHT);
        return { kind, height, y: HEIGHT - height };
      });

  const bars = spans.map((counts, index) => ({
    x: index * BAR_PITCH,
    layers: layersOf(counts),
    label: `${minuteText(from + index * spanMs)}: ${countsText(counts)}`,
  }));
  const model = {
    ...{ bars, total, gap, isOfSignIns, width: BARS * BAR_PITCH, height: HEIGHT },
    callsWord: total.calls === 1 ? 'call' : 'calls',
    changesWord: total.changes === 1 ? 'change' : 'changes',
    summary: countsText(total),
    from: minuteText(from),
    to: minuteText(to),
  };
  return { template, model, isFragment: true };
};
