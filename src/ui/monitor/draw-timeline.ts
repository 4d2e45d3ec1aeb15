import { tokenColor } from '../theme.ts';
import type { Bar, Timeline } from './timeline-model.ts';

const FAULT_COLOR = '#e03131';
const LEAST_FAULT_WIDTH = 3;

export function laneHeight({ lanes }: Timeline): number {
  return lanes.length > 8 ? 14 : 18;
}

/** Lost and failed attempts are red, retries have a red top edge, and a cross marks where an executor was lost. */
export function drawTimeline(canvas: HTMLCanvasElement, timeline: Timeline, width: number): void {
  const pitch = laneHeight(timeline);
  const height = pitch - 6;
  canvas.width = width * devicePixelRatio;
  canvas.height = timeline.lanes.length * pitch * devicePixelRatio;
  // This keeps the canvas in plain memory, where resizing it is cheap.
  const context = canvas.getContext('2d', { willReadFrequently: true })!;
  context.scale(devicePixelRatio, devicePixelRatio);
  const scale = width / (timeline.milliseconds || 1);
  const [track, grey] = [tokenColor('--sunken'), tokenColor('--line-strong')];

  const fill = (color: string, x: number, y: number, w: number, h: number): void => {
    context.fillStyle = color;
    context.fillRect(x, y, w, h);
  };

  timeline.lanes.forEach(({ bars, loss }, i) => {
    const top = i * pitch + 3;
    const lifeWidth = loss ? loss.at * scale : width;
    fill(track, 0, top, lifeWidth, height);
    fill(grey, 0, top + height / 2 - 1, timeline.rolledUp.until * scale, 2);
    let drawnUpTo = -1;
    for (const { task, color, from, to } of bars) {
      const [x, length] = [from * scale, (to - from) * scale];
      // Thousands of tasks may fall on one pixel.
      if (length < 1 && Math.floor(x) === drawnUpTo) continue;
      drawnUpTo = Math.floor(x);
      context.globalAlpha = task.status === 'running' ? 0.5 : 1;
      fill(task.status === 'cancelled' ? grey : color, x, top, length > 3 ? length - 1 : Math.max(length, 1), height);
    }
    context.globalAlpha = 1;
    for (const bar of bars.filter((each) => isFault(each) || each.task.attempt > 1)) {
      const length = Math.max((bar.to - bar.from) * scale, LEAST_FAULT_WIDTH);
      fill(FAULT_COLOR, bar.from * scale, top - 1, length, isFault(bar) ? height + 2 : 4);
    }
    if (loss) drawCross(context, Math.min(lifeWidth + 8, width - 5), top + height / 2);
  });
}

function isFault({ task }: Bar): boolean {
  return task.status === 'lost' || task.status === 'failed';
}

function drawCross(context: CanvasRenderingContext2D, x: number, y: number): void {
  context.strokeStyle = FAULT_COLOR;
  context.lineWidth = 1.5;
  context.stroke(new Path2D(`M${x - 3} ${y - 3}l6 6m0 -6l-6 6`));
}
