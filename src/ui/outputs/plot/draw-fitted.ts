// Plot lays a chart out without measuring any text. So this draws drafts that have only the labels, measures them in the
// page, and then draws the chart with the margins that they need.
import * as Plot from '@observablehq/plot';
import { CATEGORY_COLORS } from '../../common/palette.ts';
import { hasOverlaps, shortenLabels, thinLabels, tickLabels } from './labels.ts';
import { MARGINS, missingRoom, type Margins } from './margins.ts';

type Chart = ReturnType<typeof Plot.plot>;

/** New margins move the ticks, which may then need other margins. */
const MAX_DRAFTS = 6;
/** A text mark with more rows is a cloud of data, and too slow to draft. */
const MAX_DRAFTED_TEXTS = 500;
const MAX_MARGIN_SHARE = 0.48;
/** Tried in turn, until the names along an axis no longer overlap. */
const TICK_ANGLES = [-40, -90];
/** Plot may put ticks closer than it is asked to, since it rounds their step. */
const SPACING_PER_WIDTH = 1.7;
/** Legible on both themes, where Plot's own ramp is nearly black at both ends. */
const RAMP = ['#f7d070', '#e8702a', '#c02c66'];
const SEQUENTIAL_TYPES = new Set(['linear', 'pow', 'log', 'symlog', 'utc', 'time']);

/** The marks with only their text. The others still set the scales, but draw nothing. */
function withoutData(mark: unknown): unknown {
  if (Array.isArray(mark)) return mark.map(withoutData);
  if (!(mark instanceof Plot.Mark)) return mark;
  const { data } = mark as { data?: ArrayLike<unknown> };
  if (mark instanceof Plot.Text && (data?.length ?? 0) <= MAX_DRAFTED_TEXTS) return mark;
  return Object.create(mark, { render: { value: () => null } });
}

/** Puts a chart in the container, and shortens its long labels. */
function place(chart: Chart, container: HTMLElement): SVGSVGElement {
  container.replaceChildren(chart);
  const svg =
    chart instanceof SVGSVGElement ? chart : [...chart.querySelectorAll<SVGSVGElement>(':scope > svg')].at(-1)!;
  shortenLabels(svg, chart.scale('fx')?.step);
  return svg;
}

/** The app's colours for a colour scale, unless the chart chose its own. */
function colorOptions({ color }: Plot.PlotOptions, draft: Chart): Plot.PlotOptions {
  const { type, domain = [] } = draft.scale('color') ?? {};
  if (color?.scheme || color?.range || color?.interpolate || color?.type === 'ordinal') return {};
  if (type && SEQUENTIAL_TYPES.has(type)) return { color: { type, ...color, range: RAMP } };
  const fits = type === 'ordinal' && [...domain].length <= CATEGORY_COLORS.length;
  return fits ? { color: { ...color, type, range: CATEGORY_COLORS } } : {};
}

/** Where labels overlap along an axis, slants them if they are names, and spaces them out if not. */
function tickOptions(
  given: Plot.PlotOptions,
  options: Plot.PlotOptions,
  draft: Chart,
  svg: SVGSVGElement,
): Plot.PlotOptions {
  const changes: Plot.PlotOptions = {};
  for (const axis of ['x', 'fx'] as const) {
    const [labels, own, scale] = [tickLabels(svg, axis), options[axis], draft.scale(axis)];
    if (!hasOverlaps(labels)) continue;
    if ([...(scale?.domain ?? [])].some((value) => typeof value === 'string')) {
      const tickRotate = TICK_ANGLES.find((angle) => angle < (own?.tickRotate ?? 0));
      if (tickRotate && given[axis]?.tickRotate === undefined) changes[axis] = { ...own, tickRotate };
    } else if (scale?.bandwidth === undefined && !draft.scale('fx') && own?.tickSpacing === undefined) {
      const widest = Math.max(...labels.map((label) => label.getBBox().width));
      changes[axis] = { ...own, tickSpacing: SPACING_PER_WIDTH * widest };
    }
  }
  return changes;
}

/** Draws one draft. Gives the options with the changes that it calls for, and whether its labels fitted already. */
function refine(
  given: Plot.PlotOptions,
  options: Plot.PlotOptions,
  container: HTMLElement,
): { better: Plot.PlotOptions; fits: boolean } {
  let margins: Margins | undefined;
  const probe: Plot.RenderFunction = (_index, _scales, _values, dimensions) => {
    margins = dimensions;
    return null;
  };
  const draft = Plot.plot({ ...options, marks: [withoutData(options.marks) as Plot.Markish, probe] });
  const svg = place(draft, container);
  const ticks = tickOptions(given, options, draft, svg);
  const better = { ...options, ...colorOptions(options, draft), ...ticks };
  // A chart with no facet to draw never calls the probe.
  if (!margins) return { better, fits: true };
  if (Object.keys(ticks).length > 0) return { better, fits: false };
  const missing = missingRoom(svg);
  let fits = true;
  for (const side of MARGINS) {
    const size = side === 'marginLeft' || side === 'marginRight' ? options.width : options.height;
    const wanted = Math.min(margins[side] + Math.ceil(missing[side]), MAX_MARGIN_SHARE * (size ?? Infinity));
    if (wanted <= margins[side]) continue;
    better[side] = wanted;
    fits = false;
  }
  return { better, fits };
}

/** A ramp centres labels on its ends, where they would stick out of the page. */
function fitRamp(ramp: SVGSVGElement): void {
  const labels = [...ramp.querySelectorAll<SVGTextElement>('.tick text')];
  thinLabels(labels);
  const { left } = ramp.getBoundingClientRect();
  const overhangs = labels
    .filter((label) => label.isConnected)
    .map((label) => left - label.getBoundingClientRect().left);
  const margin = Math.ceil(Math.max(0, ...overhangs));
  Object.assign(ramp.style, { marginLeft: `${margin}px`, maxWidth: `calc(100% - ${2 * margin}px)` });
}

/** Draws a chart in the container, so that no label is cut off or covers another. A margin that it sets is a minimum. */
export function drawFitted(given: Plot.PlotOptions, container: HTMLElement): Element {
  // The drafts must not change the container's height, or the page would scroll.
  container.style.height = `${container.offsetHeight}px`;
  try {
    let [options, fits] = [given, false];
    for (let draft = 0; draft < MAX_DRAFTS && !fits; draft++)
      ({ better: options, fits } = refine(given, options, container));
    const chart = Plot.plot(options);
    const svg = place(chart, container);
    for (const axis of ['x', 'y', 'fx', 'fy'] as const) thinLabels(tickLabels(svg, axis), axis.endsWith('y'));
    chart.querySelectorAll<SVGSVGElement>('svg[class$="-ramp"]').forEach(fitRamp);
    return chart;
  } finally {
    container.style.height = '';
  }
}
