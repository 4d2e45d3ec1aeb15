import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import { KEEPINGS, type DatasetState, type Holding } from '../../../engine/core/events/events.ts';
import type { MemoryRecord } from '../../../engine/core/events/memory-record.ts';
import { countOf, formatCount } from '../../common/format.ts';
import { TableHead } from '../../components/table-head.tsx';
import type { Point } from '../model/convergence.ts';
import { LineChart } from '../views/line-chart.tsx';
import { JobSiteLink } from '../views/site-link.tsx';
import { formatTimeOfDay } from './time-of-day.ts';

const MAX_ROWS = 60;
const MAX_DROPS_SHOWN = 30;

const HEADINGS: Record<DatasetState['keeping'], string> = {
  pinned: 'Pinned by cache()',
  kept: 'Kept until memory runs short',
  temporary: 'Held by running jobs',
};

const sum = (holdings: Holding[], amount: 'blocks' | 'bytes'): number =>
  holdings.reduce((total, holding) => total + holding[amount], 0);

export function MemoryTab({ memory, now }: { memory: MemoryRecord; now: number }): ReactNode {
  const { budget, usedBytes, samples, datasets, drops, blocksEvicted } = memory;
  const [first, last] = [samples[0]?.time ?? now, samples.at(-1)?.time ?? now];
  // Caps the idle time at the end, which would squeeze all activity against the chart's left edge.
  const end = Math.min(now, last + (last - first) / 10 + 1);
  // Drawn as steps, because memory use is constant between samples.
  const steps = samples.flatMap(({ time, usedBytes: bytes }, i): Point[] => [
    [time, bytes],
    [samples[i + 1]?.time ?? end, bytes],
  ]);
  return (
    <div className="monitor-scroll">
      <label className="memory-use">
        <strong>Memory in use</strong>
        <span>
          {formatBytes(usedBytes)} of {formatBytes(budget)}
          {blocksEvicted > 0 && ` · ${countOf(blocksEvicted, 'block')} evicted`}
        </span>
        <progress value={usedBytes} max={budget} />
      </label>
      {steps.length > 0 && (
        <LineChart title="Over time" points={steps} formatX={formatTimeOfDay} formatY={formatBytes} isFromZero />
      )}
      {datasets.size === 0 && (
        <p className="monitor-empty">
          No blocks. Parsed files, shuffles, graphs and models are kept here unasked, and cache() pins a result.
        </p>
      )}
      {KEEPINGS.map((keeping) => (
        <Datasets
          key={keeping}
          keeping={keeping}
          datasets={[...datasets.values()].filter((each) => each.keeping === keeping)}
        />
      ))}
      {drops.length > 0 && (
        <>
          <h2>Evicted and lost</h2>
          <ul className="monitor-events" aria-label="Evicted and lost blocks">
            {drops
              .slice(-MAX_DROPS_SHOWN)
              .toReversed()
              .map(({ key, time, name, site, job, cause, pinned, blocks, bytes }) => (
                <li key={`${key} ${cause} ${time}`}>
                  <time>{formatTimeOfDay(time)}</time>
                  <span>
                    <strong>{name}</strong>: {countOf(blocks, pinned ? 'pinned block' : 'block')}, {formatBytes(bytes)},{' '}
                    {cause === 'lost' ? 'lost with an executor' : 'evicted'} <JobSiteLink site={site} job={job} />
                  </span>
                </li>
              ))}
          </ul>
        </>
      )}
    </div>
  );
}

function Datasets({ keeping, datasets }: { keeping: DatasetState['keeping']; datasets: DatasetState[] }): ReactNode {
  if (datasets.length === 0) return null;
  const rows = datasets.map((dataset) => ({ ...dataset, bytes: sum(dataset.holdings, 'bytes') }));
  rows.sort((a, b) => b.bytes - a.bytes);
  return (
    <>
      <h2>
        {keeping === 'pinned' && <Pin aria-hidden />} {HEADINGS[keeping]}
      </h2>
      <table className="monitor-table dataset-table" aria-label={HEADINGS[keeping]}>
        {rows.length > MAX_ROWS && (
          <caption>
            The {MAX_ROWS} largest of {formatCount(rows.length)}
          </caption>
        )}
        <TableHead headings={['What', 'Blocks', 'Size', 'Executors']} />
        <tbody>
          {rows.slice(0, MAX_ROWS).map(({ key, name, site, job, partitions, holdings, bytes }) => (
            <tr key={key}>
              <td>
                <div>{name}</div>
                <JobSiteLink site={site} job={job} />
              </td>
              <td>
                {sum(holdings, 'blocks') < partitions && `${formatCount(sum(holdings, 'blocks'))} of `}
                {formatCount(partitions)}
              </td>
              <td>{formatBytes(bytes)}</td>
              <td>
                <Owners holdings={holdings} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Owners({ holdings }: { holdings: Holding[] }): ReactNode {
  return holdings
    .toSorted((a, b) => (a.executor ?? 0) - (b.executor ?? 0))
    .map(({ executor = 'driver', blocks, bytes }, i) => (
      <span key={executor} title={`${countOf(blocks, 'block')}, ${formatBytes(bytes)}`}>
        {i > 0 && ', '}
        {executor}
      </span>
    ));
}
