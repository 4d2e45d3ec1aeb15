import { tokenColor } from '../../common/theme.ts';
import { ticksOf, type TimeWindow } from '../model/time-window.ts';
import { isFault, strokesOf, type Bar, type Lane, type Timeline } from '../model/timeline.ts';

const FAULT_COLOR = '#e03131';
const LABEL_COLOR = '#14100c';
const FONT = '10px "Inter Variable", sans-serif';
const MIN_MARK_WIDTH = 3;
const MIN_LABELLED = { width: 64, height: 14 };
const PIXELS_PER_TICK = 84;
export const AXIS_HEIGHT = 20;

export interface Scene {
  timeline: Timeline;
  window: TimeWindow;
  width: number;
  /** The distance from one lane to the next, in pixels. */
  pitch: number;
  hasAxis: boolean;
  /** The bar to outline. */
  chosen: Bar | undefined;
  /** The stage group to highlight, by fading all others. */
  highlight: { job: number; group: number } | undefined;
}

type Context = CanvasRenderingContext2D;

export function heightOf({ timeline, pitch, hasAxis }: Scene): number {
  return timeline.lanes.length * pitch + (hasAxis ? AXIS_HEIGHT : 0);
}

/** Lost and failed attempts are red, retries have a red top edge, and a cross marks where an executor was lost. */
export function drawTimeline(canvas: HTMLCanvasElement, scene: Scene): void {
  const [width, height] = [scene.width, heightOf(scene)].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  // `willReadFrequently` keeps the canvas in main memory, where resizing it is cheap.
  const context = canvas.getContext('2d', { willReadFrequently: true })!;
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  scene.timeline.lanes.forEach((lane, i) => drawLane(context, scene, lane, i * scene.pitch + 3));
  if (scene.hasAxis) drawAxis(context, scene);
}

function xOf({ window, width }: Scene, time: number): number {
  return ((time - window.from) / (window.to - window.from)) * width;
}

/** A canvas loses precision on a rectangle that reaches millions of pixels beyond it. */
function clipped(scene: Scene, left: number, right: number): [x: number, width: number] {
  const x = Math.max(left, -2);
  return [x, Math.max(0, Math.min(right, scene.width + 2) - x)];
}

function drawLane(context: Context, scene: Scene, lane: Lane, top: number): void {
  const { timeline, window, width, chosen, highlight } = scene;
  const height = scene.pitch - 6;
  const grey = tokenColor('--line-strong');
  function fill(color: string, left: number, right: number, y = top, h = height): void {
    const [x, w] = clipped(scene, left, right);
    context.fillStyle = color;
    context.fillRect(x, y, w, h);
  }

  const lifeEnd = lane.loss ? xOf(scene, lane.loss.at) : width;
  fill(tokenColor('--sunken'), xOf(scene, lane.joinedAt), lifeEnd);
  fill(grey, xOf(scene, 0), xOf(scene, timeline.rolledUpUntil), top + height / 2 - 1, 2);
  for (const { bar, x, width: length, density } of strokesOf(lane.bars, window, width)) {
    const { job, stage, task } = bar;
    const isFaint = highlight && (job.id !== highlight.job || stage.group !== highlight.group);
    context.globalAlpha = (isFaint ? 0.2 : task.status === 'running' ? 0.5 : 1) * (0.45 + 0.55 * density);
    const color = task.status === 'cancelled' ? undefined : timeline.colors.get(stage.name);
    fill(color ?? grey, x, x + (length > 3 ? length - 1 : length));
    if (context.globalAlpha === 1 && color) drawLabel(context, bar, clipped(scene, x, x + length), top, height);
  }
  context.globalAlpha = 1;
  for (const faults of [false, true]) {
    const bars = lane.marked.filter((bar) => isFault(bar) === faults);
    for (const { x, width: length } of strokesOf(bars, window, width)) {
      fill(FAULT_COLOR, x, x + Math.max(length - 1, MIN_MARK_WIDTH), top - 1, faults ? height + 2 : 4);
    }
  }
  context.lineWidth = 1.5;
  if (lane.loss && lifeEnd <= width) {
    context.strokeStyle = FAULT_COLOR;
    context.stroke(new Path2D(`M${Math.min(lifeEnd + 5, width - 8)} ${top + height / 2 - 3}l6 6m0 -6l-6 6`));
  }
  if (chosen?.task.executor === lane.executor) {
    const [x, w] = clipped(scene, xOf(scene, chosen.from) - 1, xOf(scene, chosen.to) + 1);
    context.strokeStyle = tokenColor('--text');
    if (w > 0) context.strokeRect(x, top - 1, w, height + 2);
  }
}

function drawLabel(context: Context, bar: Bar, [x, width]: [number, number], top: number, height: number): void {
  if (width < MIN_LABELLED.width || height < MIN_LABELLED.height) return;
  context.font = FONT;
  context.fillStyle = LABEL_COLOR;
  const labels = [`${bar.stage.name} · ${bar.task.partition}`, `${bar.task.partition}`];
  const label = labels.find((text) => context.measureText(text).width < width - 12) ?? '';
  context.fillText(label, x + 5, top + height / 2 + 3.5);
}

/** The line above the times shows which part of the whole is in view. */
function drawAxis(context: Context, scene: Scene): void {
  const { timeline, window, width } = scene;
  const top = heightOf(scene) - AXIS_HEIGHT + 2;
  context.fillStyle = tokenColor('--line-strong');
  context.fillRect(0, top, width, 1);
  const share = (window.to - window.from) / timeline.milliseconds;
  if (share < 1) {
    context.fillStyle = tokenColor('--accent');
    context.fillRect((window.from / timeline.milliseconds) * (width - 4), top - 1, Math.max(4, share * width), 3);
  }
  context.font = FONT;
  context.fillStyle = tokenColor('--text-muted');
  for (const { time, label } of ticksOf(window, Math.max(2, Math.floor(width / PIXELS_PER_TICK) + 1))) {
    const x = Math.round(xOf(scene, time));
    context.fillRect(x, top + 1, 1, 4);
    if (x + 3 + context.measureText(label).width < width) context.fillText(label, x + 3, top + 14);
  }
}
