import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { JobRecord, StageGroup } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatDuration } from '../../common/format.ts';
import { Button } from '../../components/button.tsx';
import { Callout } from '../../components/callout.tsx';
import { convergenceOf } from '../model/convergence.ts';
import { durationOf, mainJob, stageColors, type Run } from '../model/runs.ts';
import { changeView, type MonitorView } from '../state/monitor-view.ts';
import { ConvergenceCharts } from '../views/convergence-charts.tsx';
import { SiteLink } from '../views/site-link.tsx';
import { StageTable } from '../views/stage-table.tsx';
import { Faults } from '../views/work-summary.tsx';
import { StageDetails } from './stage-details.tsx';
import { StageGraph } from './stage-graph.tsx';

const INITIAL_JOBS_SHOWN = 50;
const ROW_HEIGHT = 24;

export function JobsTab({ run, view, now }: { run: Run | undefined; view: MonitorView; now: number }): ReactNode {
  const [form, setForm] = useState<'Graph' | 'Table'>('Graph');
  if (!run)
    return <p className="monitor-empty">Run a cell, and its jobs, stages and tasks show here as they happen.</p>;
  const job = run.jobs.find(({ id }) => id === view.job) ?? mainJob(run.jobs, now);
  const group = job.id === view.job ? job.groups.find(({ id }) => id === view.group) : undefined;
  const colors = stageColors(run.jobs);
  const pick = (_job: JobRecord, picked: StageGroup): void =>
    changeView({ job: job.id, group: picked === group ? undefined : picked.id });
  return (
    <>
      <div className="monitor-scroll">
        <JobList key={run.id} jobs={run.jobs} current={job} now={now} />
        {job.status === 'failed' && <Callout tone="warning">{job.error}</Callout>}
        {convergenceOf(job).map(
          (convergence) =>
            convergence.rounds > 1 && <ConvergenceCharts key={convergence.key} convergence={convergence} />,
        )}
        <div className="monitor-heading">
          <h2>Stages of job {job.id}</h2>
          {(['Graph', 'Table'] as const).map((each) => (
            <Button key={each} variant="quiet" aria-pressed={form === each} onClick={() => setForm(each)}>
              {each}
            </Button>
          ))}
        </div>
        {job.rolledUp && (
          <p className="muted">
            The first {countOf(job.rolledUp.tasks, 'task')} are in the totals, but no longer on the timeline.
          </p>
        )}
        {job.groups.length === 0 ? (
          <p className="muted">It has run no stage.</p>
        ) : form === 'Graph' ? (
          <StageGraph job={job} chosen={group} colors={colors} now={now} onPick={pick} />
        ) : (
          <StageTable jobs={[job]} colors={colors} now={now} onPick={pick} />
        )}
      </div>
      {group && <StageDetails job={job} group={group} colors={colors} now={now} />}
    </>
  );
}

function JobList({ jobs, current, now }: { jobs: JobRecord[]; current: JobRecord; now: number }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const list = useRef<HTMLUListElement>(null);
  // Not scrollIntoView, which would also move the panel away from what is being read.
  useEffect(() => {
    const box = list.current!;
    const top = box.querySelector('[aria-pressed=true]')!.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (top < 0 || top > box.clientHeight - ROW_HEIGHT) box.scrollTop += top - box.clientHeight / 2;
  }, [current]);
  const shown = jobs.filter((job, i) => showsAll || job === current || i >= jobs.length - INITIAL_JOBS_SHOWN);
  return (
    <ul ref={list} className="job-list" aria-label="Jobs of this run">
      {shown.length < jobs.length && (
        <li>
          <button type="button" onClick={() => setShowsAll(true)}>
            Show {formatCount(jobs.length - shown.length)} earlier
          </button>
        </li>
      )}
      {shown.map((job) => (
        <li key={job.id}>
          <button
            type="button"
            aria-pressed={job === current}
            onClick={() => changeView({ job: job.id, group: undefined })}
          >
            <strong>Job {job.id}</strong> {job.name} · {countOf(job.work.tasksDone, 'task')}
            {job.status !== 'succeeded' && <span className="badge">{job.status}</span>}
            <Faults work={job.work} />
          </button>
          <SiteLink
            site={job.site ?? (job.origin.cell === undefined ? undefined : { cell: job.origin.cell })}
            run={job.origin.run}
          />
          <span className="run-time">{formatDuration(durationOf(job, now))}</span>
        </li>
      ))}
    </ul>
  );
}
