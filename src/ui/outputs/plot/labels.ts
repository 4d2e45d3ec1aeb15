// Measures, shortens and thins the labels of a chart that is in the page.

export type Axis = 'x' | 'y' | 'fx' | 'fy';

/** The share of a chart's width that the names on its sides may take. */
const MAX_SIDE_SHARE = 0.36;
const MAX_SLANTED_PIXELS = 150;
/** The names of narrower facets are slanted, since shortening would leave too little. */
const MIN_FACET_PIXELS = 80;
const GAP = 4;

export function tickLabels(svg: SVGSVGElement, axis: Axis): SVGTextElement[] {
  return [...svg.querySelectorAll<SVGTextElement>(`[aria-label="${axis}-axis tick label"] text`)];
}

export function axisTitles(svg: SVGSVGElement, axis: Axis): SVGTextElement[] {
  return [...svg.querySelectorAll<SVGTextElement>(`[aria-label="${axis}-axis label"] text`)];
}

export function isRotated(label: SVGTextElement): boolean {
  return label.getAttribute('transform')?.includes('rotate') ?? false;
}

/** Cuts out the middle, since names often differ only at their ends. Pointing at the label shows all of it. */
function shorten(label: SVGTextElement, maxWidth: number, context: CanvasRenderingContext2D): void {
  const whole = label.textContent;
  const fits = (text: string): boolean => context.measureText(text).width <= maxWidth;
  // A number without its middle would read as another number.
  if (label.childElementCount > 0 || !/\p{L}/u.test(whole) || fits(whole)) return;
  const letters = Array.from(new Intl.Segmenter().segment(whole), ({ segment }) => segment);
  const keeping = (count: number): string => {
    const head = Math.ceil(count * 0.65);
    return `${letters.slice(0, head).join('').trimEnd()}…${letters
      .slice(letters.length - count + head)
      .join('')
      .trimStart()}`;
  };
  let [low, high] = [1, letters.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(keeping(middle))) low = middle;
    else high = middle - 1;
  }
  const title = document.createElementNS(label.namespaceURI, 'title');
  title.textContent = whole;
  label.replaceChildren(keeping(low), title);
}

export function shortenLabels(svg: SVGSVGElement, facetWidth = 0): void {
  const { width, height } = svg.viewBox.baseVal;
  const context = document.createElement('canvas').getContext('2d')!;
  function limit(labels: SVGTextElement[], upright: number, rotated: number): void {
    if (labels.length === 0) return;
    const { fontWeight, fontSize, fontFamily } = getComputedStyle(labels[0]);
    context.font = `${fontWeight} ${fontSize} ${fontFamily}`;
    for (const label of labels) shorten(label, isRotated(label) ? rotated : upright, context);
  }
  const sides = (['y', 'fy'] as const).map((axis) => tickLabels(svg, axis)).filter((labels) => labels.length > 0);
  const sideWidth = (MAX_SIDE_SHARE * width) / (sides.length > 1 ? 1.5 : 1);
  const slanted = Math.min(MAX_SLANTED_PIXELS, MAX_SIDE_SHARE * width, height / 2);
  for (const labels of sides) limit(labels, sideWidth, sideWidth);
  limit(tickLabels(svg, 'x'), width / 2, slanted);
  limit(tickLabels(svg, 'fx'), facetWidth >= MIN_FACET_PIXELS ? facetWidth - 2 * GAP : width / 2, slanted);
  for (const axis of ['x', 'y', 'fx', 'fy'] as const) limit(axisTitles(svg, axis), 0.8 * width, 0.8 * height);
}

interface Span {
  label: SVGTextElement;
  middle: number;
  size: number;
}

/** The room that labels take along their axis, in order, for each row or column of them. */
function spansOf(labels: SVGTextElement[], isVertical: boolean): Span[][] {
  const lines = new Map<number, Span[]>();
  for (const label of labels) {
    const { e: x, f: y, a, b } = label.getScreenCTM()!;
    const box = label.getBoundingClientRect();
    const lineHeight = label.getBBox().height * Math.hypot(a, b);
    const [middle, size] = isVertical
      ? [y, 0.75 * (isRotated(label) ? lineHeight : box.height)]
      : isRotated(label)
        ? [x, Math.min(box.width, (0.8 * lineHeight * Math.hypot(a, b)) / Math.abs(b))]
        : [box.left + box.width / 2, box.width + GAP];
    const line = Math.round(isVertical ? x : y);
    if (!lines.has(line)) lines.set(line, []);
    lines.get(line)!.push({ label, middle, size });
  }
  return [...lines.values()].map((spans) => spans.sort((p, q) => p.middle - q.middle));
}

function overlaps(spans: Span[]): boolean {
  return spans.some(({ middle, size }, i) => i > 0 && middle - spans[i - 1].middle < (size + spans[i - 1].size) / 2);
}

export function hasOverlaps(labels: SVGTextElement[]): boolean {
  return spansOf(labels, false).some(overlaps);
}

/** Keeps every nth label, for the least n at which none overlap. Each facet keeps the same ones. */
function keptOf(spans: Span[]): Span[] {
  const facets = Map.groupBy(spans, ({ label }) => label.parentNode);
  // The names of the facets themselves are one to a facet.
  const runs = facets.size === spans.length ? [spans] : [...facets.values()];
  for (let stride = 2; stride <= runs[0].length; stride++) {
    // A lone label says more if it is not the first, which is often 0.
    const first = 2 * stride > runs[0].length + 1 ? stride - 1 : 0;
    const kept = runs.flatMap((run) => run.filter((_, i) => i % stride === first));
    if (!overlaps(kept)) return kept;
  }
  return runs[0].slice(-1);
}

export function thinLabels(labels: SVGTextElement[], isVertical = false): void {
  for (const spans of spansOf(labels, isVertical).filter(overlaps)) {
    const kept = new Set(keptOf(spans));
    for (const span of spans) if (!kept.has(span)) span.label.remove();
  }
}
