import { Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { memo, useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { TaskRecord } from '../../../engine/core/events/records.ts';
import { clamp } from '../../common/clamp.ts';
import { countOf, formatDuration, formatTaskTime } from '../../common/format.ts';
import { useStore } from '../../common/store.ts';
import { theme } from '../../common/theme.ts';
import { IconButton } from '../../components/button.tsx';
import { useNearViewport, useWidth } from '../../components/use-layout.ts';
import { describeInput } from '../model/describe-input.ts';
import type { Bar, Lane, Timeline } from '../model/timeline.ts';
import { AXIS_HEIGHT, drawTimeline, heightOf, type Scene } from './draw-timeline.ts';
import { KEYS_HELP, useNavigation } from './use-navigation.ts';

const TIP_HALF_WIDTH = 130;

interface TimelineViewProps {
  timeline: Timeline;
  /** Taller lanes, and an axis even before any zoom. */
  isDetailed?: boolean;
  highlight?: Scene['highlight'];
  zoomRequest?: { task: TaskRecord };
  onPick?: (bar: Bar | undefined) => void;
}

export function TimelineView({
  timeline,
  isDetailed = false,
  highlight,
  zoomRequest,
  onPick,
}: TimelineViewProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(element);
  const isInView = useNearViewport(element, 300);
  // Subscribes to the theme, since the canvas must be redrawn when it changes.
  useStore(theme);
  const { lanes, milliseconds } = timeline;
  const pitch = lanes.length > 8 ? 14 : isDetailed && lanes.length <= 5 ? 22 : 18;
  const navigation = useNavigation(timeline, { element, width, pitch, onPick });
  const { window, isZoomed, chosen, zoom } = navigation;
  const scene = { timeline, window, width, pitch, hasAxis: isDetailed || isZoomed, chosen, highlight };

  useEffect(() => {
    if (isInView && width > 0) drawTimeline(canvas.current!, scene);
  });
  const showTask = useEffectEvent(navigation.showTask);
  useEffect(() => zoomRequest && showTask(zoomRequest.task), [zoomRequest]);

  const shown = isZoomed ? `${formatTaskTime(window.to - window.from)} from ${formatDuration(window.from)} of ` : '';
  return (
    <div className="timeline">
      <div className="timeline-labels">
        <LaneLabels lanes={lanes} pitch={pitch} />
        {scene.hasAxis && (
          <div className="timeline-zoom" style={{ height: AXIS_HEIGHT }}>
            <IconButton icon={ZoomIn} label="Zoom in" shortcut="+, or Ctrl and the wheel" onClick={() => zoom(2)} />
            <IconButton icon={ZoomOut} label="Zoom out" shortcut="−" onClick={() => zoom(1 / 2)} />
            <IconButton icon={Maximize} label="Show all" shortcut="0" onClick={navigation.showAll} />
          </div>
        )}
      </div>
      <div
        ref={element}
        className="timeline-plot"
        role="application"
        tabIndex={0}
        aria-label="Timeline"
        aria-description={KEYS_HELP}
        data-zoomed={isZoomed}
        {...navigation.handlers}
      >
        <canvas
          ref={canvas}
          role="img"
          aria-label={`Tasks over ${shown}${formatDuration(milliseconds)}`}
          style={{ height: heightOf(scene) }}
        />
        <div aria-live="polite">{chosen && <TaskTip bar={chosen} scene={scene} />}</div>
      </div>
    </div>
  );
}

const LaneLabels = memo(function LaneLabels({ lanes, pitch }: { lanes: Lane[]; pitch: number }): ReactNode {
  return (
    <ul aria-label="Executor lanes" style={{ lineHeight: `${pitch}px` }}>
      {lanes.map(({ executor, slowdown, loss, bars }) => (
        <li key={executor}>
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
      ))}
    </ul>
  );
});

function TaskTip({ bar, scene: { timeline, window, width, pitch } }: { bar: Bar; scene: Scene }): ReactNode {
  const { job, stage, task, from, to } = bar;
  const middle = (Math.max(from, window.from) + Math.min(to, window.to)) / 2;
  const x = ((middle - window.from) / (window.to - window.from)) * width;
  const left = clamp(x, TIP_HALF_WIDTH, width - TIP_HALF_WIDTH);
  const top = (timeline.lanes.findIndex(({ executor }) => executor === task.executor) + 1) * pitch;
  return (
    <div className="timeline-tip" role="tooltip" style={{ left, top }}>
      <strong>{stage.name}</strong>
      <div>
        Job {job.id} · stage {stage.id} · partition {task.partition}
        {task.attempt > 1 && ` · attempt ${task.attempt}`}
      </div>
      <div>
        {formatTaskTime(to - from)} ·{' '}
        {task.status === 'succeeded'
          ? `${describeInput(task) && `read ${describeInput(task)} · `}wrote ${formatBytes(task.bytesWritten)}`
          : task.status}
        <span className="visually-hidden"> on executor {task.executor}</span>
      </div>
    </div>
  );
}
