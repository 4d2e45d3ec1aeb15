import { ChevronRight } from 'lucide-react';
import { memo, useEffect, useState, type ReactNode } from 'react';
import type { EventLog } from '../../engine/events/event-log.ts';
import type { JobRecord } from '../../engine/events/records.ts';
import { systemClock } from '../../engine/host/clock.ts';
import { countOf, formatCount, formatDuration, formatRoughly } from '../format.ts';
import { StageTable } from './stage-table.tsx';
import { buildTimeline, type StageGroup, type Timeline } from './timeline-model.ts';
import { TimelineView } from './timeline-view.tsx';
import './monitor.css';

/** Seldom, since the driver shares this thread and waits while the page draws. */
const REDRAW_MS = 400;

interface RunMonitorProps {
  log: EventLog;
  run: number;
  /** Stays in view until the first redraw, so that a quick rerun does not close the monitor and open it again. */
  earlierRun?: number;
}

const isRunning = ({ status }: { status: string }): boolean => status === 'running';

function jobsOf(log: EventLog, run: number): JobRecord[] {
  return log.jobs.filter(({ origin }) => origin.run === run);
}

/** The jobs of one run of a cell, and the time to draw them at. Once they have ended, the log's changes cost no render. */
function useJobs({ log, run, earlierRun }: RunMonitorProps): { jobs: JobRecord[]; now: number } {
  const [, setSeen] = useState('');
  const [lookedAt, setLookedAt] = useState<number>();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const lookSoon = (): void => void (timer ??= setTimeout(look, REDRAW_MS));
    function look(): void {
      timer = undefined;
      const jobs = jobsOf(log, run);
      const isLive = jobs.some((job) => isRunning(job) || job.stages.some((stage) => stage.tasks.some(isRunning)));
      setSeen(isLive ? `live at ${systemClock.now()}` : `${jobs.length} up to ${jobs.at(-1)?.id}`);
      setLookedAt(run);
      // A long task sends no events, but its bar should grow.
      if (isLive) lookSoon();
    }
    const unsubscribe = log.subscribe(lookSoon);
    lookSoon();
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [log, run]);
  return { jobs: jobsOf(log, lookedAt === run ? run : (earlierRun ?? run)), now: systemClock.now() };
}

/** Under a cell: the progress of its jobs, a lane of tasks for each executor and, on request, the stages. */
export const RunMonitor = memo(function RunMonitor(props: RunMonitorProps): ReactNode {
  const { jobs, now } = useJobs(props);
  const [showsStages, setShowsStages] = useState(false);
  // A job that failed before its first stage, as for a missing file, has nothing to add to its error.
  if (jobs.every((job) => job.status === 'failed' && job.stages.length === 0)) return null;
  const timeline = buildTimeline(jobs, props.log.executors, now);
  const running = jobs.findLast(isRunning);
  return (
    <div className="run-monitor" role="group" aria-label="Jobs">
      <div className="run-heading">
        <button type="button" aria-expanded={showsStages} onClick={() => setShowsStages(!showsStages)}>
          <ChevronRight aria-hidden />
          <Totals jobs={jobs} timeline={timeline} />
        </button>
        {running && <Progress job={running} />}
        <span className="run-time">{formatDuration(timeline.milliseconds)}</span>
      </div>
      {timeline.lanes.some(({ bars }) => bars.length > 0) && <TimelineView timeline={timeline} />}
      {showsStages && <StageTable timeline={timeline} />}
    </div>
  );
});

function Totals({ jobs, timeline: { groups, rolledUp } }: { jobs: JobRecord[]; timeline: Timeline }): ReactNode {
  const sum = (pick: (group: StageGroup) => number): number => groups.reduce((total, group) => total + pick(group), 0);
  const skipped = sum(({ status, stages }) => (status === 'skipped' ? stages : 0));
  const [lost, retried] = [sum((group) => group.lost), sum((group) => group.retried)];
  return (
    <span>
      {countOf(jobs.length, 'job')} · {countOf(sum((group) => group.stages) + rolledUp.stages, 'stage')}
      {skipped > 0 && ` (${formatCount(skipped)} skipped)`} ·{' '}
      {countOf(sum((group) => group.tasksDone) + rolledUp.tasks, 'task')}
      {lost + retried > 0 && (
        <span className="danger-text">
          {' '}
          · {formatCount(lost)} lost, {formatCount(retried)} retried
        </span>
      )}
    </span>
  );
}

/** A job's stages are not known ahead, so the bar is of the stage that runs now. */
function Progress({ job }: { job: JobRecord }): ReactNode {
  const stage = job.stages.findLast(isRunning) ?? job.stages.at(-1);
  const round = job.iterations.at(-1);
  const figures = Object.entries(round?.figures ?? {}).map(([name, value]) => `, ${name} ${formatRoughly(value)}`);
  const done = stage?.tasks.filter(({ status }) => status === 'succeeded').length ?? 0;
  return (
    <>
      <span className="run-stage">
        {stage?.name ?? job.name}
        {round && ` · round ${round.iteration}${figures.join('')}`}
      </span>
      <progress aria-label="Tasks done in this stage" value={done} max={stage?.taskCount || 1} />
    </>
  );
}
