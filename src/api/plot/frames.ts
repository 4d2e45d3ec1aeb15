import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../../engine/core/common/format.ts';
import { PlanHandle } from '../session/plan-handle.ts';

/** The page draws on its main thread, and this many dots already take seconds. */
const MAX_PLOTTED_ROWS = 200_000;

/** A DataFrame or an RDD. */
export interface Frame {
  take(count: number): Promise<unknown[]>;
}

export function checkRowCount(rows: { length: number }): void {
  if (rows.length <= MAX_PLOTTED_ROWS) return;
  throw new KindlingError(
    `A plot takes at most ${formatCount(MAX_PLOTTED_ROWS)} rows for each mark, and this data has more. ` +
      'Summarise it with groupBy, or draw a part of it with sample or limit.',
  );
}

export function framesIn(value: unknown, seen = new Set<unknown>()): Frame[] {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value)) return [];
  seen.add(value);
  if (!(value instanceof PlanHandle)) return Object.values(value).flatMap((part) => framesIn(part, seen));
  if ('take' in value) return [value as Frame];
  throw new KindlingError(
    "A plot's data must be an array, a DataFrame or an RDD. For a graph, use its vertices or edges.",
  );
}

export async function collectFrames(frames: Frame[]): Promise<Map<unknown, unknown[]>> {
  const collect = async (frame: Frame): Promise<[Frame, unknown[]]> => [frame, await frame.take(MAX_PLOTTED_ROWS + 1)];
  return new Map(await Promise.all(frames.map(collect)));
}
