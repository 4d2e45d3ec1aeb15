import { useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import { clamp } from '../../common/clamp.ts';
import type { Point } from '../model/convergence.ts';

/** Positive values that span this factor are drawn on a logarithmic scale. */
const LOGARITHMIC_SPAN = 200;

const KEY_STEPS = new Map([
  ['ArrowLeft', -1],
  ['ArrowRight', 1],
  ['Home', -Infinity],
  ['End', Infinity],
]);

interface LineChartProps {
  title: string;
  /** At least one, in the order of x. */
  points: Point[];
  formatX: (x: number) => string;
  formatY: (y: number) => string;
  /** Starts the y axis at 0, as suits amounts. Otherwise the axis fits the values. */
  isFromZero?: boolean;
}

/** One metric over time. The heading shows its latest value, or the one picked with the pointer or the arrow keys. */
export function LineChart({ title, points, formatX, formatY, isFromZero }: LineChartProps): ReactNode {
  const [picked, setPicked] = useState<number>();
  const last = points.length - 1;
  const position = Math.min(picked ?? last, last);
  const [x, y] = points[position];
  const [firstX, lastX] = [points[0][0], points[last][0]];
  const values = points.map((point) => point[1]);
  const [min, max] = [isFromZero ? 0 : Math.min(...values), Math.max(...values)];
  const isLogarithmic = min > 0 && max >= min * LOGARITHMIC_SPAN;
  const scale = isLogarithmic ? Math.log : (value: number) => value;
  const toX = (value: number): number => (lastX > firstX ? (100 * (value - firstX)) / (lastX - firstX) : 100);
  const toY = (value: number): number =>
    max > min ? (100 * (scale(max) - scale(value))) / (scale(max) - scale(min)) : 100;

  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distances = points.map((each) => Math.abs(toX(each[0]) - (100 * (clientX - left)) / width));
    setPicked(distances.indexOf(Math.min(...distances)));
  }
  function step(event: KeyboardEvent): void {
    if (!KEY_STEPS.has(event.key)) return;
    event.preventDefault();
    setPicked(clamp(position + KEY_STEPS.get(event.key)!, 0, last));
  }

  return (
    <div className="line-chart">
      <div className="line-chart-heading">
        <span>{picked === undefined ? title : formatX(x)}</span>
        <strong>{formatY(y)}</strong>
      </div>
      <div
        className="line-chart-plot"
        role="slider"
        tabIndex={0}
        aria-label={title}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={position}
        aria-valuetext={`${formatX(x)}: ${formatY(y)}`}
        onPointerMove={point}
        onPointerLeave={() => setPicked(undefined)}
        onBlur={() => setPicked(undefined)}
        onKeyDown={step}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          <polyline points={points.map((each) => `${toX(each[0]).toFixed(2)},${toY(each[1]).toFixed(1)}`).join(' ')} />
          <path d={`M${toX(x)} ${toY(y)}h0.001`} />
        </svg>
      </div>
      <div className="line-chart-range">
        {max > min ? `${formatY(min)} to ${formatY(max)}` : `always ${formatY(max)}`}
        {isLogarithmic && ', log scale'}
      </div>
    </div>
  );
}
