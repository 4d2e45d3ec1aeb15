import { useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import type { HTMLAttributes, KeyboardEvent, MouseEvent, RefObject } from 'react';
import type { TaskRecord } from '../../../engine/core/events/records.ts';
import { around, panned, revealing, wholeWindow, zoomed, type TimeWindow } from '../model/time-window.ts';
import { barAt, barOf, firstFrom, type Bar, type Timeline } from '../model/timeline.ts';

const HIT_TOLERANCE_PIXELS = 4;
const MIN_DRAG_PIXELS = 3;
const WHEEL_PIXELS_TO_DOUBLE = 120;
const KEY_PAN_WIDTHS = 0.2;

export const KEYS_HELP =
  'Plus and minus zoom, left and right pan, and 0 shows all. N and P choose the next and previous task, up and down change the executor, and Enter zooms to the task.';

interface Surface {
  element: RefObject<HTMLElement | null>;
  width: number;
  pitch: number;
  onPick: ((bar: Bar | undefined) => void) | undefined;
}

interface Navigation {
  window: TimeWindow;
  isZoomed: boolean;
  /** The bar under the pointer, or the one chosen by keyboard. */
  chosen: Bar | undefined;
  zoom: (factor: number) => void;
  showAll: () => void;
  showTask: (task: TaskRecord) => void;
  handlers: HTMLAttributes<HTMLElement>;
}

/** Zooming, panning and choosing a task, by pointer, wheel and keyboard. */
export function useNavigation(timeline: Timeline, { element, width, pitch, onPick }: Surface): Navigation {
  const { lanes, milliseconds: total } = timeline;
  const [zoomedTo, setZoomedTo] = useState<TimeWindow>();
  // Holds the task and not its bar, because bars are rebuilt at each poll of the log.
  const [task, setTask] = useState<TaskRecord>();
  const drag = useRef<{ x: number; window: TimeWindow; hasMoved: boolean }>(undefined);
  const window = zoomedTo ?? wholeWindow(total);
  const chosen = useMemo(() => task && barOf(timeline, task), [timeline, task]);

  const change = (next: (current: TimeWindow) => TimeWindow | undefined): void =>
    setZoomedTo((current) => next(current ?? wholeWindow(total)));
  const pan = (widths: number): void => change((current) => panned(current, widths, total));
  const zoomAt = (factor: number, pivot: number): void => change((current) => zoomed(current, factor, pivot, total));
  function zoom(factor: number): void {
    const pivot = chosen ? ((chosen.from + chosen.to) / 2 - window.from) / (window.to - window.from) : -1;
    zoomAt(factor, pivot >= 0 && pivot <= 1 ? pivot : 0.5);
  }
  function choose(bar: Bar | undefined): void {
    if (!bar) return;
    setTask(bar.task);
    change((current) => revealing(current, bar, total));
  }
  function showTask(wanted: TaskRecord): void {
    const bar = barOf(timeline, wanted);
    setTask(wanted);
    if (bar) setZoomedTo(around(bar, total));
  }

  const busyLanes = lanes.filter(({ bars }) => bars.length > 0);
  const place = busyLanes.findIndex(({ executor }) => executor === chosen?.task.executor);
  function stepAlong(step: 1 | -1): void {
    const bars = busyLanes.at(Math.max(0, place))?.bars ?? [];
    choose(bars[chosen ? bars.indexOf(chosen) + step : firstFrom(bars, 'to', window.from)]);
  }
  function stepAcross(step: 1 | -1): void {
    if (!chosen) return stepAlong(1);
    const lane = busyLanes[place + step];
    choose(lane && barAt(lane, (chosen.from + chosen.to) / 2, Infinity));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const actions = new Map<string, () => void>([
      ['+', () => zoom(2)],
      ['=', () => zoom(2)],
      ['-', () => zoom(1 / 2)],
      ['0', () => setZoomedTo(undefined)],
      ['arrowleft', () => pan(-KEY_PAN_WIDTHS)],
      ['arrowright', () => pan(KEY_PAN_WIDTHS)],
      ['home', () => pan(-Infinity)],
      ['end', () => pan(Infinity)],
      ['n', () => stepAlong(1)],
      ['p', () => stepAlong(-1)],
      ['arrowdown', () => stepAcross(1)],
      ['arrowup', () => stepAcross(-1)],
      ['enter', () => chosen && (showTask(chosen.task), onPick?.(chosen))],
    ]);
    if (chosen) actions.set('escape', () => setTask(undefined));
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions.get(event.key.toLowerCase());
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const { deltaX, deltaY, ctrlKey, metaKey, shiftKey, offsetX } = event;
    const isSideways = shiftKey || Math.abs(deltaX) > Math.abs(deltaY);
    // The wheel alone scrolls the notebook. A pinch arrives as a wheel event with Ctrl.
    if (isSideways ? !zoomedTo : !ctrlKey && !metaKey) return;
    event.preventDefault();
    setTask(undefined);
    if (isSideways) pan((deltaX || deltaY) / width);
    else zoomAt(2 ** (-deltaY / WHEEL_PIXELS_TO_DOUBLE), offsetX / width);
  });
  useEffect(() => {
    const [target, listener] = [element.current!, (event: WheelEvent) => onWheel(event)];
    // React's own wheel listeners are passive, and could not keep the page from zooming.
    target.addEventListener('wheel', listener, { passive: false });
    return () => target.removeEventListener('wheel', listener);
  }, [element]);

  function barUnder({ nativeEvent: { offsetX, offsetY } }: MouseEvent): Bar | undefined {
    const lane = lanes[Math.floor(offsetY / pitch)];
    const perPixel = (window.to - window.from) / width;
    return lane && barAt(lane, window.from + offsetX * perPixel, HIT_TOLERANCE_PIXELS * perPixel);
  }

  const handlers: Navigation['handlers'] = {
    onKeyDown,
    onPointerDown(event) {
      if (event.button !== 0) return;
      drag.current = { x: event.clientX, window, hasMoved: false };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      const start = drag.current;
      if (!start) return setTask(barUnder(event)?.task);
      start.hasMoved ||= Math.abs(event.clientX - start.x) >= MIN_DRAG_PIXELS;
      if (!start.hasMoved || !zoomedTo) return;
      setTask(undefined);
      setZoomedTo(panned(start.window, (start.x - event.clientX) / width, total));
    },
    onPointerUp: (event) => drag.current?.hasMoved === false && onPick?.(barUnder(event)),
    onLostPointerCapture: () => (drag.current = undefined),
    onDoubleClick: ({ nativeEvent }) => zoomAt(4, nativeEvent.offsetX / width),
    onPointerLeave: () => setTask(undefined),
    onBlur: () => setTask(undefined),
  };
  const showAll = (): void => setZoomedTo(undefined);
  return { window, isZoomed: zoomedTo !== undefined, chosen, zoom, showAll, showTask, handlers };
}
