import type { ReactNode } from 'react';
import type { StreamRecord } from '../../../engine/core/events/events.ts';
import { isRunning } from '../model/runs.ts';
import { SiteLink } from '../views/site-link.tsx';
import { StreamView } from '../views/stream-view.tsx';

const MAX_ENDED_SHOWN = 5;

/** Lists the running streams first, then those that ended most recently. */
export function StreamsTab({ streams }: { streams: StreamRecord[] }): ReactNode {
  if (streams.length === 0) {
    return <p className="monitor-empty">Start a stream, and its rates and delays show here over time.</p>;
  }
  const ended = streams.filter((stream) => !isRunning(stream)).slice(-MAX_ENDED_SHOWN);
  return (
    <div className="monitor-scroll">
      {[...ended, ...streams.filter(isRunning)].toReversed().map((stream) => (
        <StreamView key={stream.id} stream={stream}>
          <SiteLink site={stream.origin.cell === undefined ? undefined : { cell: stream.origin.cell }} />
        </StreamView>
      ))}
    </div>
  );
}
