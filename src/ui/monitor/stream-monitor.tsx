import { memo, useCallback, useSyncExternalStore, type ReactNode } from 'react';
import type { EventLog } from '../../engine/events/event-log.ts';
import type { BatchProgress, StreamRecord } from '../../engine/streaming/progress.ts';
import { countOf, formatCount, formatDuration } from '../format.ts';
import './monitor.css';

/** One batch's figures jump about too much to read. */
const BATCHES_AVERAGED = 20;

/** Under a cell: a line for each stream that this run of it started. */
export const StreamMonitor = memo(function StreamMonitor({ log, run }: { log: EventLog; run: number }): ReactNode {
  const find = (): StreamRecord[] => log.streams.filter(({ origin }) => origin.run === run);
  const subscribe = useCallback((listener: () => void) => log.subscribe(listener), [log]);
  useSyncExternalStore(subscribe, () =>
    find()
      .map(({ status, batches }) => `${status} ${batches}`)
      .join(),
  );
  return find().map(({ id, name, status, rows, batches, malformed, progress }) => (
    <p key={id} className="run-monitor stream-line" role="group" aria-label="Stream">
      <strong>
        {name}: {status}
      </strong>{' '}
      · {countOf(rows, 'row')} in {countOf(batches, 'batch', 'batches')}
      {progress.length > 0 && describeRecent(progress.slice(-BATCHES_AVERAGED))}
      {malformed > 0 && <span className="danger-text"> · {formatCount(malformed)} malformed</span>}
    </p>
  ));
});

function describeRecent(batches: BatchProgress[]): string {
  const sum = (pick: (batch: BatchProgress) => number): number =>
    batches.reduce((total, batch) => total + pick(batch), 0);
  const rate = sum(({ rows }) => rows) / sum(({ rows, rowsPerSecond }) => rows / rowsPerSecond);
  const delay = Math.max(...batches.map((batch) => batch.delay));
  return ` · ${formatCount(Math.round(rate))} a second · ${formatCount(batches.at(-1)!.queued)} queued · delay up to ${formatDuration(delay)}`;
}
