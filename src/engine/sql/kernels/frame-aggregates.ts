import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { GrowingArray } from '../../data/columns/scratch.ts';
import type { Column } from '../../data/columns/types.ts';
import { aggregateComplete } from '../aggregates/primitives.ts';
import type { AggregateCall, Primitive } from '../logical.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { sequentialInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { foldFor, foldFrames } from './sliding-folds.ts';
import { countsOfFrames, extremesOfFrames, sumsOfFrames } from './sliding-totals.ts';
import { distinctCountsOfFrames, distinctMembers, modesOfFrames, nonNullMembers } from './sliding-values.ts';
import { percentilesOfFrames, type Members } from './sliding-values.ts';
import type { Spans } from './window-frames.ts';

const ROWS_PER_CHUNK = 1 << 18;

const MODE_SIGNS: Partial<Record<Primitive, number>> = { mode: 0, least_mode: -1, greatest_mode: 1 };

/** Makes each frame a group of copies of its members. For a list or a set, that costs no more than the result does. */
function overCopies(
  space: Workspace,
  rows: number,
  membersOf: Members,
  call: AggregateCall,
  args: TypedColumn[],
): Column {
  const chunks: Column[] = [];
  for (let first = 0, next = 0; first < rows; first = next) {
    const chunk = withScratch(space, (scratch) => {
      const [ids, sources] = [new GrowingArray(scratch, 'i32'), new GrowingArray(scratch, 'i32')];
      let total = 0;
      for (; next < rows && total < ROWS_PER_CHUNK; next++) {
        const members = membersOf(next);
        ids.reserve(total + members.length).fill(next - first, total, total + members.length);
        sources.reserve(total + members.length).set(members, total);
        total += members.length;
      }
      const positions = sources.array.subarray(0, total);
      const copies = args.map(({ column, type }) => ({ column: gather(scratch, column, positions), type }));
      return aggregateComplete(scratch, { ids: ids.array.subarray(0, total), count: next - first }, call, copies);
    });
    chunks.push(chunk);
  }
  return concatColumns(space, call.attribute.type, chunks);
}

/** For the aggregates that have a small state. */
function foldedFrames(space: Workspace, frames: Spans, call: AggregateCall, args: TypedColumn[]): Column | undefined {
  const { primitive } = call;
  if (primitive === 'count') return countsOfFrames(space, frames, args);
  if (primitive === 'min_by' || primitive === 'max_by')
    return extremesOfFrames(space, frames, args, primitive === 'min_by' ? -1 : 1);
  const sums = primitive === 'sum' && sumsOfFrames(space, frames, args[0], call.attribute.type);
  const fold = foldFor(call);
  return sums || (fold && foldFrames(space, frames, call, args, fold));
}

/** The aggregate of each row's frame. */
export function aggregateFrames(space: Workspace, frames: Spans, call: AggregateCall, args: TypedColumn[]): Column {
  const { starts, ends } = frames;
  const { primitive, distinct } = call;
  const [values] = args;
  if (distinct && args.length === 1) {
    if (primitive === 'count') return distinctCountsOfFrames(space, frames, values);
    return overCopies(space, starts.length, distinctMembers(space, frames, values), { ...call, distinct: false }, args);
  }
  if (primitive === 'collect')
    return overCopies(space, starts.length, nonNullMembers(space, frames, values), call, args);
  if (primitive === 'percentile') return percentilesOfFrames(space, frames, call, values);
  const sign = MODE_SIGNS[primitive];
  if (sign !== undefined) return modesOfFrames(space, frames, values, sign);
  const folded = !distinct && foldedFrames(space, frames, call, args);
  if (folded) return folded;
  const all = sequentialInts(space, starts.length);
  return overCopies(space, starts.length, (row) => all.subarray(starts[row], ends[row]), call, args);
}
