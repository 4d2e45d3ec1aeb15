import { useEffect, useRef, useState, type PointerEvent, type ReactNode } from 'react';
import { formatBytes } from '../../engine/memory/format-bytes.ts';
import { useWidth } from '../components/use-layout.ts';
import { countOf, formatDuration } from '../format.ts';
import { useStore } from '../store.ts';
import { theme } from '../theme.ts';
import { drawTimeline, laneHeight } from './draw-timeline.ts';
import { barAt, type Bar, type Lane, type Timeline } from './timeline-model.ts';

const HOVER_REACH_PIXELS = 4;

export function TimelineView({ timeline }: { timeline: Timeline }): ReactNode {
  const plot = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(plot);
  const currentTheme = useStore(theme);
  const [hover, setHover] = useState<{ bar: Bar; x: number; y: number }>();
  const pitch = laneHeight(timeline);
  useEffect(() => drawTimeline(canvas.current!, timeline, width), [timeline, width, currentTheme]);

  function point({ nativeEvent: { offsetX: x, offsetY } }: PointerEvent): void {
    const position = Math.floor(offsetY / pitch);
    const lane = timeline.lanes[position];
    const perPixel = timeline.milliseconds / width;
    const bar = lane && barAt(lane, x * perPixel, HOVER_REACH_PIXELS * perPixel);
    setHover(bar && { bar, x: Math.max(120, Math.min(x, width - 120)), y: position * pitch });
  }

  return (
    <div className="timeline">
      <ul aria-label="Executor lanes" style={{ lineHeight: `${pitch}px` }}>
        {timeline.lanes.map((lane) => (
          <LaneLabel key={lane.executor} lane={lane} />
        ))}
      </ul>
      <div ref={plot} className="timeline-plot">
        <canvas
          ref={canvas}
          role="img"
          aria-label={`Timeline of tasks over ${formatDuration(timeline.milliseconds)}`}
          style={{ height: timeline.lanes.length * pitch }}
          onPointerMove={point}
          onPointerLeave={() => setHover(undefined)}
        />
        {hover && (
          <div className="timeline-tip" role="tooltip" style={{ left: hover.x, top: hover.y }}>
            <TaskDetails bar={hover.bar} />
          </div>
        )}
      </div>
    </div>
  );
}

function LaneLabel({ lane: { executor, slowdown, loss, bars } }: { lane: Lane }): ReactNode {
  return (
    <li>
      Executor {executor}
      {slowdown > 1 && <span className="warning-text"> slowed {slowdown}×</span>}
      {loss && (
        <span className="danger-text" title={`Lost because ${loss.cause}`}>
          {' '}
          lost
        </span>
      )}
      <span className="visually-hidden">: {countOf(bars.length, 'task')}</span>
    </li>
  );
}

function TaskDetails({ bar: { job, stage, task, from, to } }: { bar: Bar }): ReactNode {
  return (
    <>
      <strong>{stage.name}</strong>
      <div>
        Job {job.id} · stage {stage.id} · partition {task.partition}
        {task.attempt > 1 && ` · attempt ${task.attempt}`}
      </div>
      <div>
        {formatDuration(to - from)} ·{' '}
        {task.status === 'succeeded'
          ? `${countOf(task.rows, 'row')} · ${formatBytes(task.bytesWritten)} written`
          : task.status}
      </div>
    </>
  );
}
