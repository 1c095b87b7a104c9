/** A moment by two clocks: the date, which can be set back, and one that cannot, but that stops while the machine sleeps. */
export type Moment = readonly [date: number, steady: number];

export const now = (): Moment => [Date.now(), performance.timeOrigin + performance.now()];

/** By the clock that says more, so that neither kind of fault stretches a deadline. */
export function msSince([date, steady]: Moment): number {
  const [dateNow, steadyNow] = now();
  return Math.max(dateNow - date, steadyNow - steady);
}
