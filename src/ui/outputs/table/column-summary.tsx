import type { ReactNode } from 'react';
import type { ColumnSummary } from '../../../engine/sql/browse/summary.ts';
import { countOf, formatCount, formatRoughly } from '../../common/format.ts';
import { columnFormat } from './column-format.tsx';

export function ColumnSummaryView({ summary, rows }: { summary: ColumnSummary; rows: number }): ReactNode {
  const { nulls, distinct, hasTooManyValues, top, range } = summary;
  const { shown } = columnFormat(top.map(({ value }) => value));
  const notFinite = range ? rows - nulls - range.counts.reduce((a, b) => a + b, 0) : 0;
  const uncounted = hasTooManyValues ? 'too many to count' : 'counting…';
  const counts = [distinct === undefined ? uncounted : `${formatCount(distinct)} distinct`, countOf(nulls, 'null')];
  if (notFinite > 0) counts.push(`${formatCount(notFinite)} not finite`);
  return (
    <div className="column-summary">
      <div>
        {range ? (
          <Histogram range={range} />
        ) : (
          top.map(({ value, count }, i) => (
            <p key={i} className="top-value" title={`${shown(value)}: ${countOf(count, 'row')}`}>
              <i style={{ width: `${(100 * count) / rows}%` }} />
              <span>{shown(value)}</span> <span>{formatCount(count)}</span>
            </p>
          ))
        )}
      </div>
      <p title={counts.join(', ')}>{counts.join(' · ')}</p>
    </div>
  );
}

function Histogram({ range }: { range: NonNullable<ColumnSummary['range']> }): ReactNode {
  const { min, max, mean, start, width, counts } = range;
  const { shown, exact } = columnFormat([min, max]);
  const isTime = min instanceof Date;
  const label = (position: number): string => (isTime ? shown(new Date(position)) : formatRoughly(position));
  const end = (value: unknown): string => (isTime ? shown(value).split(' ')[0] : shown(value));
  const tallest = counts.reduce((a, b) => Math.max(a, b), 1);
  const bins = counts.map((count, i) => `From ${label(start + i * width)}: ${countOf(count, 'row')}`);
  return (
    <>
      <div className="histogram" role="img" aria-label={`Histogram. ${bins.join('. ')}`}>
        {counts.map((count, i) => (
          <span key={i} title={bins[i]}>
            {count > 0 && <i style={{ height: `${(100 * count) / tallest}%` }} />}
          </span>
        ))}
      </div>
      <p className="summary-range" title={`From ${exact(min)} to ${exact(max)}`}>
        <span>{end(min)}</span>
        <span className="visually-hidden"> to </span>
        <span>{end(max)}</span>
      </p>
      <p>mean {label(mean)}</p>
    </>
  );
}
