import { axisTitles, isRotated, tickLabels } from './labels.ts';

export const MARGINS = ['marginTop', 'marginRight', 'marginBottom', 'marginLeft'] as const;

export type Margins = Record<(typeof MARGINS)[number], number>;

/** Between the tick labels and the axis's title. */
const GAP = 4;

/** The texts of marks that are placed in the picture and not clipped by it. */
function markTexts(svg: SVGSVGElement, frame: DOMRect): SVGTextElement[] {
  return [...svg.querySelectorAll<SVGTextElement>('[aria-label="text"] text')].filter((text) => {
    const { e: x, f: y } = text.getScreenCTM()!;
    const isInside = x >= frame.left && x <= frame.right && y >= frame.top && y <= frame.bottom;
    return isInside && !text.closest('[clip-path]');
  });
}

/** By how much each margin must grow for the labels to be inside the picture, and clear of the axes' titles. */
export function missingRoom(svg: SVGSVGElement): Margins {
  const frame = svg.getBoundingClientRect();
  const distances = (element: Element): Margins => {
    const { top, right, bottom, left } = element.getBoundingClientRect();
    return {
      marginTop: top - frame.top,
      marginRight: frame.right - right,
      marginBottom: frame.bottom - bottom,
      marginLeft: left - frame.left,
    };
  };
  const axes = ['x', 'y', 'fx', 'fy'] as const;

  // A title lies along an edge of the picture, however wide the margin is.
  const reserved: Margins = { marginTop: 0, marginRight: 1, marginBottom: 0, marginLeft: 1 };
  for (const title of axes.flatMap((axis) => axisTitles(svg, axis))) {
    const [distance, { width, height }] = [distances(title), title.getBoundingClientRect()];
    const [a, b] = isRotated(title)
      ? (['marginLeft', 'marginRight'] as const)
      : (['marginTop', 'marginBottom'] as const);
    const side = distance[a] < distance[b] ? a : b;
    const thickness = Math.min(width, height);
    // One that is further in was put there by `labelOffset`, and moves with the margin.
    if (distance[side] < thickness) reserved[side] = Math.max(reserved[side], distance[side] + thickness + GAP);
  }

  // A chart that is wider than the page is scaled down.
  const scale = svg.viewBox.baseVal.width / frame.width || 0;
  const missing: Margins = { marginTop: 0, marginRight: 0, marginBottom: 0, marginLeft: 0 };
  for (const label of [...axes.flatMap((axis) => tickLabels(svg, axis)), ...markTexts(svg, frame)]) {
    const distance = distances(label);
    for (const side of MARGINS) missing[side] = Math.max(missing[side], scale * (reserved[side] - distance[side]));
  }
  return missing;
}
