import type { EventLog } from '../../../engine/core/events/event-log.ts';
import { systemClock } from '../../../engine/core/host/clock.ts';
import { download } from '../../common/download.ts';
import type { NotebookDocument } from '../../workspace/notebook-document.ts';
import { buildTrace } from '../model/trace.ts';

/** Of all the jobs in the log. */
export function exportTrace(log: EventLog, notebook: NotebookDocument): void {
  const trace = buildTrace(log, log.jobs, systemClock.now(), ({ cell, line }) => {
    const number = notebook.numberOf(cell);
    return `${number > 0 ? `cell ${number}` : 'a removed cell'}, line ${line}`;
  });
  download('kindling-trace.json', new Blob([JSON.stringify(trace)], { type: 'application/json' }));
}
