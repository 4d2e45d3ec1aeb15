import { lazy, Suspense, useMemo, type ReactNode } from 'react';
import type { PlotCall, SummaryOutput } from '../../api/outputs/output.ts';

const PlotView = lazy(() => import('./plot-view.tsx'));

const CURVE_HEIGHT = 150;
const MAX_DOTS = 40;

export function SummaryView({ summary: { title, facts, curve } }: { summary: SummaryOutput }): ReactNode {
  const chart = useMemo(() => curve && chartOf(curve), [curve]);
  return (
    <div className="summary">
      <strong>{title}</strong>
      <dl>
        {facts.map(({ name, value }, i) => (
          <div key={i}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {chart && (
        <div style={{ height: CURVE_HEIGHT, marginTop: 12 }}>
          <Suspense>
            <PlotView call={chart} />
          </Suspense>
        </div>
      )}
    </div>
  );
}

function chartOf({ name, values }: NonNullable<SummaryOutput['curve']>): PlotCall {
  const points = values.map((value, i) => ({ iteration: i + 1, value }));
  const isShort = points.length <= MAX_DOTS;
  const style = { x: 'iteration', y: 'value', marker: isShort ? 'dot' : null, tip: true };
  const options = {
    height: CURVE_HEIGHT,
    ariaLabel: `${name} by iteration`,
    x: { label: 'Iteration', tickFormat: 'd', ticks: isShort ? points.map(({ iteration }) => iteration) : undefined },
    y: { label: name, grid: true, nice: true, ticks: 4 },
    marks: [{ $plotCall: 'lineY', args: [points, style] }],
  };
  return { $plotCall: 'plot', args: [options] };
}
