import type { Positions } from './force-layout.ts';
import { neighborsOf, type GrownPart } from './graph-part.ts';

/** Of the width or height of the first picture. */
const RING_RADIUS = 0.16;
const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;

function spanOf(values: number[]): number {
  return Math.max(...values) - Math.min(...values);
}

/**
 * Positions for the whole part, given those of its first vertices, which stay. Each expansion is a ring around its
 * vertex: forces would pull the new vertices into a knot too tight to read.
 */
export function placeAdded(part: GrownPart, first: Positions): Positions {
  const [x, y] = [[...first.x], [...first.y]];
  const span = Math.max(spanOf(x), spanOf(y)) || 1;
  const middleOf = (vertices: number[]): number[] =>
    [x, y].map((axis) => vertices.reduce((mean, v) => mean + axis[v] / vertices.length, 0));
  part.expansions.forEach(({ center, end }, round) => {
    const turn = 2 * Math.PI * GOLDEN_SHARE * (round + 1);
    function put([aroundX, aroundY]: number[], radius: number, angle: number): void {
      x.push(aroundX + radius * span * Math.cos(turn + angle));
      y.push(aroundY + radius * span * Math.sin(turn + angle));
    }
    if (center === x.length) {
      const anchors = neighborsOf(part, center).flatMap(([v]) => (v < center ? [v] : []));
      // With nothing to tie it to, it stands clear of the rest.
      if (anchors.length === 0) put(middleOf([...first.x.keys()]), 0.6 + RING_RADIUS, 0);
      else put(middleOf(anchors), RING_RADIUS / Math.sqrt(anchors.length), 0);
    }
    const count = end - x.length;
    const earlierRings = part.expansions.slice(0, round).filter((earlier) => earlier.center === center).length;
    for (let i = 0; i < count; i++) {
      const stagger = count > 12 && i % 2 === 1 ? 0.7 : 1;
      put([x[center], y[center]], RING_RADIUS * (stagger + 0.6 * earlierRings), (2 * Math.PI * i) / count);
    }
  });
  return { x, y };
}
