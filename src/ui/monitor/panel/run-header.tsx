import type { ReactNode } from 'react';
import type { EventLog } from '../../../engine/core/events/event-log.ts';
import { countOf, formatDuration } from '../../common/format.ts';
import { useStore } from '../../common/store.ts';
import { useNotebook } from '../../workspace/workspace.ts';
import { latestRun, type Run } from '../model/runs.ts';
import { useTimeline } from '../state/log-hooks.ts';
import { changeView, type MonitorView } from '../state/monitor-view.ts';
import { TimelineView } from '../timeline/timeline-view.tsx';
import { Totals } from '../views/work-summary.tsx';
import { formatTimeOfDay } from './time-of-day.ts';

const MAX_RUNS_LISTED = 100;

interface RunHeaderProps {
  log: EventLog;
  runs: Run[];
  run: Run;
  view: MonitorView;
  now: number;
}

export function RunHeader({ log, runs, run, view, now }: RunHeaderProps): ReactNode {
  const notebook = useNotebook();
  useStore(notebook.cells);
  const timeline = useTimeline(log, run.jobs, now);
  const { job, group, zoomRequest } = view;
  const ofCells = runs.filter(({ cell }) => cell !== undefined).slice(-MAX_RUNS_LISTED);
  const background = runs.filter(({ cell }) => cell === undefined).slice(-MAX_RUNS_LISTED);

  function nameOf({ cell, jobs }: Run): string {
    if (cell === undefined) return jobs[0].name;
    return notebook.numberOf(cell) > 0 ? `Cell ${notebook.numberOf(cell)}` : 'A removed cell';
  }
  const optionsFor = (list: Run[]): ReactNode =>
    list.toReversed().map((each) => (
      <option key={each.id} value={each.id}>
        {nameOf(each)} at {formatTimeOfDay(each.jobs[0].start)}, {countOf(each.jobs.length, 'job')}
      </option>
    ));

  return (
    <div className="run-header">
      <div className="run-choice">
        <select
          aria-label="Run"
          value={run.id === view.run && run.id !== view.whileLatestIs ? run.id : ''}
          onChange={({ target: { value } }) =>
            changeView({
              run: value ? Number(value) : undefined,
              whileLatestIs: undefined,
              job: undefined,
              group: undefined,
            })
          }
        >
          <option value="">Latest: {nameOf(latestRun(runs)!)}</option>
          {optionsFor([...ofCells, ...background].includes(run) ? ofCells : [run, ...ofCells])}
          {background.length > 0 && <optgroup label="Started by the page">{optionsFor(background)}</optgroup>}
        </select>
        <span>{formatDuration(timeline.milliseconds)}</span>
      </div>
      <Totals jobs={run.jobs} />
      <TimelineView
        key={run.id}
        timeline={timeline}
        isDetailed
        highlight={run.jobs.some(({ id }) => id === job) && group !== undefined ? { job: job!, group } : undefined}
        zoomRequest={zoomRequest}
        onPick={(bar) =>
          changeView(bar ? { tab: 'Jobs', job: bar.job.id, group: bar.stage.group } : { group: undefined })
        }
      />
    </div>
  );
}
