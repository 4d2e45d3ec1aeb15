import { Repeat } from 'lucide-react';
import { useEffect, useId, useRef, type ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { JobRecord, StageGroup } from '../../../engine/core/events/records.ts';
import { clamp } from '../../common/clamp.ts';
import { countOf, formatCount, formatDuration } from '../../common/format.ts';
import { useWidth } from '../../components/use-layout.ts';
import { groupTime, isRunning, type StageColors } from '../model/runs.ts';
import { layOutStages, loopOf, type Box, type StageLayout } from '../model/stage-graph.ts';
import { taskTimesOf } from '../model/task-times.ts';
import { useMemoByRevision } from '../state/log-hooks.ts';
import { Faults, OutlierMarks, Swatch, tasksDoneOf } from '../views/work-summary.tsx';

/** Laying out more stages would block the driver, which shares this thread. */
const MAX_NODES = 60;
/** A graph that does not fit at this zoom scrolls sideways. */
const MIN_ZOOM = 0.75;

interface StageGraphProps {
  job: JobRecord;
  chosen: StageGroup | undefined;
  colors: StageColors;
  now: number;
  onPick: (job: JobRecord, group: StageGroup) => void;
}

/** Draws each stage below those that it depends on. Stages that an iteration repeats are drawn once, in a frame. */
export function StageGraph(props: StageGraphProps): ReactNode {
  const { job } = props;
  const groups = job.groups.slice(-MAX_NODES);
  const shape = groups.map((group) => `${group.id} ${loopOf(group)}`).join();
  const { width, height, nodes, loops, edges } = useMemoByRevision(`${job.id}: ${shape}`, () => layOutStages(groups));
  const frame = useRef<HTMLDivElement>(null);
  const zoom = clamp(useWidth(frame) / width, MIN_ZOOM, 1);
  // Scrolls to the topmost stage, because the top left corner of a wide graph is often empty.
  const [first] = [...nodes.values()].sort((a, b) => a.top - b.top);
  const firstMiddle = first ? (first.left + first.width / 2) * zoom : 0;
  useEffect(() => {
    frame.current!.scrollLeft = firstMiddle - frame.current!.clientWidth / 2;
  }, [job.id, firstMiddle]);
  // The chosen stage may be out of view: it was chosen on the timeline, or its details have just covered it.
  useEffect(() => {
    if (props.chosen)
      frame.current!.querySelector('[aria-pressed=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [props.chosen]);
  return (
    <div ref={frame} className="stage-graph" role="group" aria-label="Stage graph">
      {groups.length < job.groups.length && (
        <p className="muted">
          After {countOf(job.groups.length - groups.length, 'earlier stage')}, which the table lists.
        </p>
      )}
      <div style={{ width, height, zoom }}>
        {[...loops].map(([loop, box]) => (
          <div key={loop} className="stage-loop" style={box}>
            <span>
              <Repeat aria-hidden /> {describeLoop(job, loop)}
            </span>
          </div>
        ))}
        <Edges edges={edges} width={width} height={height} />
        {groups.map((group) => (
          <StageNode key={group.id} {...props} group={group} box={nodes.get(group.id)!} />
        ))}
      </div>
    </div>
  );
}

function describeLoop(job: JobRecord, loop: number): string {
  const round = job.iterations.findLast(({ procedure }) => procedure === loop);
  return round ? countOf(round.iteration, 'round') : 'repeated';
}

function Edges({ edges, width, height }: Pick<StageLayout, 'edges' | 'width' | 'height'>): ReactNode {
  const arrow = useId();
  return (
    <svg width={width} height={height} aria-hidden>
      <marker
        id={arrow}
        viewBox="0 0 6 6"
        refX={6}
        refY={3}
        markerWidth={6}
        markerHeight={6}
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0L6 3L0 6z" />
      </marker>
      {edges.map(({ from, to, points, label, shuffleBytes }) => (
        <g key={`${from} ${to}`} data-shuffle={shuffleBytes !== undefined}>
          <polyline points={points.map(({ x, y }) => `${x},${y}`).join(' ')} markerEnd={`url(#${arrow})`} />
          {shuffleBytes !== undefined && <text {...label}>shuffle {formatBytes(shuffleBytes)}</text>}
        </g>
      ))}
    </svg>
  );
}

function StageNode({
  job,
  group,
  box,
  chosen,
  colors,
  now,
  onPick,
}: StageGraphProps & { group: StageGroup; box: Box }): ReactNode {
  const { name, status, work, inputs } = group;
  const parents = inputs.flatMap((input) => job.groups.find(({ id }) => id === input.group)?.name ?? []);
  return (
    <button
      type="button"
      className="stage-node"
      style={box}
      title={name}
      data-status={status}
      aria-pressed={group === chosen}
      aria-description={parents.length > 0 ? `After ${parents.join(' and ')}` : undefined}
      onClick={() => onPick(job, group)}
    >
      <strong>
        <Swatch group={group} colors={colors} />
        {name}
      </strong>
      <span>
        {status === 'skipped' ? (
          'skipped: still in memory'
        ) : (
          <>
            {work.stages > 1 && `×${formatCount(work.stages)} · `}
            {tasksDoneOf(work)} {work.taskCount === 1 ? 'task' : 'tasks'} ·{' '}
            {status === 'succeeded' || isRunning(group) ? formatDuration(groupTime(job, group, now)) : status}
          </>
        )}
      </span>
      <span className="stage-flags">
        <Faults work={work} />
        {!isRunning(job) && <OutlierMarks outliers={taskTimesOf(job, group)} />}
      </span>
      {isRunning(group) && <progress aria-hidden value={work.tasksDone} max={work.taskCount} />}
    </button>
  );
}
