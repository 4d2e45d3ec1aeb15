import { Activity, ChevronRight } from 'lucide-react';
import { memo, useMemo, useState, type ReactNode } from 'react';
import type { EventLog } from '../../engine/core/events/event-log.ts';
import type { StreamRecord } from '../../engine/core/events/events.ts';
import { leadingStage, type JobRecord } from '../../engine/core/events/records.ts';
import { systemClock } from '../../engine/core/host/clock.ts';
import { countOf, formatDuration } from '../common/format.ts';
import { IconButton } from '../components/button.tsx';
import { convergenceOf } from './model/convergence.ts';
import { isRunning, latestRun, revisionOf, runsOf } from './model/runs.ts';
import { withoutIdleLanes } from './model/timeline.ts';
import { usePolledLog, useTimeline } from './state/log-hooks.ts';
import { monitorView, type MonitorView } from './state/monitor-view.ts';
import { TimelineView } from './timeline/timeline-view.tsx';
import { ConvergenceCharts } from './views/convergence-charts.tsx';
import { StageTable } from './views/stage-table.tsx';
import { StreamView } from './views/stream-view.tsx';
import { Totals } from './views/work-summary.tsx';
import './monitor.css';

/** A hyperparameter search may fit dozens of models. The panel shows them all. */
const MAX_CONVERGENCES = 2;

interface RunMonitorProps {
  log: EventLog;
  run: number;
  /** The previous run. It is shown until the first poll, so that a quick rerun does not make the monitor flicker. */
  earlierRun?: number;
}

/** Under a cell: the progress of its jobs, a lane of tasks for each executor, convergence and, on request, the stages. */
export const RunMonitor = memo(function RunMonitor({ log, run, earlierRun }: RunMonitorProps): ReactNode {
  const jobsOf = (id: number): JobRecord[] => log.jobs.filter(({ origin }) => origin.run === id);
  const polledRun = usePolledLog(log, run, (now) => revisionOf(jobsOf(run), now));
  const shownRun = polledRun === run ? run : (earlierRun ?? run);
  const jobs = jobsOf(shownRun);
  // A job that failed before its first stage, as for a missing file, has nothing to add to its error.
  if (jobs.every((job) => job.status === 'failed' && job.work.stages === 0)) return null;
  return <JobsOfRun log={log} run={shownRun} jobs={jobs} now={systemClock.now()} />;
});

function JobsOfRun({ log, run, jobs, now }: { log: EventLog; run: number; jobs: JobRecord[]; now: number }): ReactNode {
  const [showsStages, setShowsStages] = useState(false);
  const whole = useTimeline(log, jobs, now);
  const timeline = useMemo(() => withoutIdleLanes(whole), [whole]);
  const idle = whole.lanes.length - timeline.lanes.length;
  const hasTasks = timeline.lanes.some(({ bars }) => bars.length > 0);
  const running = jobs.findLast(isRunning);
  const convergences = jobs
    .filter(({ iterations }) => iterations.length > 1)
    .slice(-MAX_CONVERGENCES)
    .flatMap(convergenceOf)
    .filter(({ rounds }) => rounds > 1);
  const show = (stage: Pick<MonitorView, 'job' | 'group'>): void =>
    monitorView.set({ tab: 'Jobs', run, whileLatestIs: latestRun(runsOf(log.jobs))?.id, ...stage });
  return (
    <div className="run-monitor" role="group" aria-label="Jobs">
      <div className="run-heading">
        <button type="button" aria-expanded={showsStages} onClick={() => setShowsStages(!showsStages)}>
          <ChevronRight aria-hidden />
          <Totals jobs={jobs} />
        </button>
        {running && <Progress job={running} />}
        <span className="run-time">
          {hasTasks && !running && idle > 0 && `${countOf(idle, 'idle executor')} · `}
          {formatDuration(timeline.milliseconds)}
        </span>
        <IconButton icon={Activity} label="Show in the monitor" onClick={() => show({})} />
      </div>
      {hasTasks && <TimelineView key={run} timeline={timeline} />}
      {convergences.slice(-MAX_CONVERGENCES).map((convergence) => (
        <ConvergenceCharts key={convergence.key} convergence={convergence} />
      ))}
      {showsStages && (
        <StageTable
          jobs={jobs}
          colors={timeline.colors}
          now={now}
          onPick={(job, group) => show({ job: job.id, group: group.id })}
        />
      )}
    </div>
  );
}

/** A job's stages are not known in advance, so the bar shows the progress of the current stage. */
function Progress({ job }: { job: JobRecord }): ReactNode {
  const stage = leadingStage(job);
  return (
    <>
      <span className="run-stage">{stage?.name ?? job.name}</span>
      <progress aria-label="Tasks done in this stage" value={stage?.tasksDone ?? 0} max={stage?.taskCount || 1} />
    </>
  );
}

/** Under a cell: each stream that this run of it started. */
export const StreamMonitor = memo(function StreamMonitor({ log, run }: { log: EventLog; run: number }): ReactNode {
  const find = (): StreamRecord[] => log.streams.filter(({ origin }) => origin.run === run);
  usePolledLog(log, run, () =>
    find()
      .map(({ status, batches }) => `${status} ${batches}`)
      .join(),
  );
  return find().map((stream) => (
    <div key={stream.id} className="run-monitor">
      <StreamView stream={stream} />
    </div>
  ));
});
