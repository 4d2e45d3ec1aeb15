import { clamp } from '../../common/clamp.ts';

/** The part of a timeline that is in view, in milliseconds from its start. */
export interface TimeWindow {
  from: number;
  to: number;
}

/** Browsers' clocks tick every 5 µs at best. */
const MIN_WINDOW_MS = 0.05;

export function wholeWindow(milliseconds: number): TimeWindow {
  return { from: 0, to: Math.max(milliseconds, MIN_WINDOW_MS) };
}

/** Clamps a window to `total` milliseconds. Undefined means the whole timeline, which grows with a running job. */
function fitted(from: number, span: number, total: number): TimeWindow | undefined {
  if (span >= total * 0.999) return undefined;
  const start = clamp(from, 0, total - span);
  return { from: start, to: start + span };
}

/** `pivot` is the point that stays in place, as a fraction of the width from the left. */
export function zoomed({ from, to }: TimeWindow, factor: number, pivot: number, total: number): TimeWindow | undefined {
  const span = Math.max((to - from) / factor, MIN_WINDOW_MS);
  return fitted(from + pivot * (to - from - span), span, total);
}

export function panned({ from, to }: TimeWindow, widths: number, total: number): TimeWindow | undefined {
  return fitted(from + widths * (to - from), to - from, total);
}

/** A window that has `target` as its middle third. */
export function around(target: TimeWindow, total: number): TimeWindow | undefined {
  return zoomed(target, 1 / 3, 0.5, total);
}

/** Moves `window` to show `target`, if that is out of view. */
export function revealing(window: TimeWindow, target: TimeWindow, total: number): TimeWindow | undefined {
  const span = window.to - window.from;
  const isInView = target.to > window.from && target.from < window.to;
  return fitted(isInView ? window.from : target.from - span / 2, span, total);
}

/** Up to `maxTicks` ticks at round times, labelled with just enough decimals to tell them from each other. */
export function ticksOf({ from, to }: TimeWindow, maxTicks: number): { time: number; label: string }[] {
  const minStep = (to - from) / Math.max(1, maxTicks - 1);
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = [1, 2, 5, 10].map((multiple) => multiple * power).find((candidate) => candidate >= minStep)!;
  const [unit, size] = to >= 2000 ? ['s', 1000] : ['ms', 1];
  const decimals = Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9));
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => {
    const time = (first + i) * step;
    return { time, label: `${(time / size).toFixed(decimals)} ${unit}` };
  });
}
