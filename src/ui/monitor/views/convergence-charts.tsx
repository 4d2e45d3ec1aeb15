import type { ReactNode } from 'react';
import { countOf, formatCount, formatRoughly } from '../../common/format.ts';
import type { Convergence } from '../model/convergence.ts';
import { LineChart } from './line-chart.tsx';

function formatMetric(value: number): string {
  return value !== 0 && Math.abs(value) < 0.001 ? value.toExponential(1) : formatRoughly(value);
}

const formatRound = (round: number): string => `Round ${formatCount(round)}`;

export function ConvergenceCharts({ convergence: { name, rounds, figures } }: { convergence: Convergence }): ReactNode {
  return (
    <div className="chart-row" role="group" aria-label={`Convergence of ${name}`}>
      <p>
        <strong>{name}</strong> <span>{countOf(rounds, 'round')}</span>
      </p>
      <div className="charts">
        {figures.map(({ title, points }) => (
          <LineChart key={title} title={title} points={points} formatX={formatRound} formatY={formatMetric} />
        ))}
      </div>
    </div>
  );
}
