import type { ReactNode } from 'react';
import type { BatchProgress, StreamRecord } from '../../../engine/core/events/events.ts';
import { countOf, formatCount, formatDuration, formatRoughly } from '../../common/format.ts';
import type { Point } from '../model/convergence.ts';
import { LineChart } from './line-chart.tsx';

/** The summary covers several batches, because the metrics of a single batch fluctuate too much to read. */
const BATCHES_AVERAGED = 20;

const CHARTS = [
  { title: 'Rows a second', figure: 'rowsPerSecond', formatY: formatRoughly },
  { title: 'Delay', figure: 'delay', formatY: formatDuration },
  { title: 'Batch time', figure: 'duration', formatY: formatDuration },
  { title: 'Queued', figure: 'queued', formatY: formatCount },
] as const;

export function StreamView({ stream, children }: { stream: StreamRecord; children?: ReactNode }): ReactNode {
  const { name, status, rows, batches, malformed, progress } = stream;
  return (
    <div className="stream" role="group" aria-label="Stream">
      <p>
        <strong>
          {name}: {status}
        </strong>{' '}
        · {countOf(rows, 'row')} in {countOf(batches, 'batch', 'batches')}
        {progress.length > 0 && describeRecent(progress.slice(-BATCHES_AVERAGED))}
        {malformed > 0 && <span className="danger-text"> · {formatCount(malformed)} malformed</span>} {children}
      </p>
      {progress.length > 1 && (
        <div className="charts">
          {CHARTS.map(({ figure, ...chart }) => (
            <LineChart
              key={figure}
              {...chart}
              points={progress.map((batch): Point => [batch.end - progress[0].end, batch[figure]])}
              formatX={(time) => `After ${formatDuration(time)}`}
              isFromZero
            />
          ))}
        </div>
      )}
    </div>
  );
}

function describeRecent(batches: BatchProgress[]): string {
  const sum = (pick: (batch: BatchProgress) => number): number =>
    batches.reduce((total, batch) => total + pick(batch), 0);
  const rate = sum(({ rows }) => rows) / sum(({ rows, rowsPerSecond }) => rows / rowsPerSecond || 0) || 0;
  const delay = Math.max(...batches.map((batch) => batch.delay));
  return ` · ${formatCount(Math.round(rate))} a second · ${formatCount(batches.at(-1)!.queued)} queued · delay up to ${formatDuration(delay)}`;
}
