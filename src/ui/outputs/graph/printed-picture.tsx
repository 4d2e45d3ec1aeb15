import type { ReactNode } from 'react';
import { linesOf } from './graph-part.ts';
import { extentOf } from './layout.ts';
import type { Scene } from './renderer.ts';

const [WIDTH, HEIGHT, MARGIN] = [800, 440, 40];
const MAX_LABELS = 25;

/** An SVG of the graph for printing a report, since the WebGL canvas exists only while it is near the viewport. */
export function PrintedPicture({ scene: { part, encoding } }: { scene: Scene }): ReactNode {
  const { radii, colors, labels } = encoding;
  const [across, up] = [extentOf(part.positions.x), extentOf(part.positions.y)];
  const scale = Math.min((WIDTH - 2 * MARGIN) / (across.span || 1), (HEIGHT - MARGIN) / (up.span || 1));
  const x = (v: number): number => Math.round(WIDTH / 2 + (part.positions.x[v] - across.middle) * scale);
  const y = (v: number): number => Math.round(HEIGHT / 2 - (part.positions.y[v] - up.middle) * scale);
  const smallestFirst = [...radii.keys()].sort((a, b) => radii[a] - radii[b]);
  const lines = linesOf(part).map(({ from, to }) => `M${x(from)} ${y(from)}L${x(to)} ${y(to)}`);
  return (
    <svg className="graph-printed" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-hidden>
      <path d={lines.join('')} stroke="var(--line-strong)" strokeWidth={0.6} />
      {smallestFirst.map((v) => (
        <circle key={v} cx={x(v)} cy={y(v)} r={radii[v]} fill={colors[v]} />
      ))}
      {smallestFirst.slice(-MAX_LABELS).map((v) => (
        <text key={v} x={x(v) + radii[v] + 3} y={y(v) + 4} fill="currentColor" fontSize={11}>
          {labels[v]}
        </text>
      ))}
    </svg>
  );
}
