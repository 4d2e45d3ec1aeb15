import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Long, Value } from '../../data/columns/values.ts';
import { aggregateComplete } from '../aggregates/aggregate.ts';
import { addMoments } from '../aggregates/moments.ts';
import { ChunkedColumn } from '../codegen/column-sinks.ts';
import type { Moments } from '../functions/statistics.ts';
import type { AggregateCall } from '../logical.ts';
import type { WindowFrame } from '../syntax/ast.ts';
import { addLongs } from '../values/longs.ts';
import { nonNullComparator } from '../values/ordering.ts';
import { numberInOrder, type TypedColumn } from '../vectors/group.ts';
import { newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { framesOf, type Spans, type WindowLayout } from './window-frames.ts';

/** A running aggregate, with a result after each row. The state starts as null. Without `result`, it is the result. */
interface Fold {
  add(state: Value, args: Value[]): Value;
  result?(state: Value): Value;
}

function extreme(call: AggregateCall, sign: number): Fold {
  const compare = nonNullComparator(call.args[1].type);
  return {
    add: (best, [value, key]) =>
      key !== null && (best === null || sign * compare(key, (best as Value[])[1]) >= 0) ? [value, key] : best,
    result: (best) => (best as Value[])[0],
  };
}

function addToMoments(state: Value, [x, y]: Value[]): Value {
  if (x === null || y === null) return state;
  const moments = [...((state as Moments | null) ?? [0, 0, 0, 0, 0, 0])] as Moments;
  addMoments(moments, 0, 1, x as number, y as number);
  return moments;
}

function runningFold(call: AggregateCall): Fold | undefined {
  switch (call.primitive) {
    case 'count':
      return { add: (count, args) => Number(count) + (args.includes(null) ? 0 : 1) };
    case 'sum': {
      const plus =
        call.attribute.type.kind === 'long' ? addLongs : (a: Long, b: Long): Long => (a as number) + (b as number);
      return { add: (sum, args) => (args[0] === null ? sum : plus((sum as Long | null) ?? 0, args[0] as Long)) };
    }
    case 'min_by':
    case 'max_by':
      return extreme(call, call.primitive === 'min_by' ? -1 : 1);
    case 'moments':
      return { add: addToMoments };
    default:
      return undefined;
  }
}

const ROWS_PER_CHUNK = 1 << 18;

function overPartitions(space: Workspace, { starts }: Spans, call: AggregateCall, args: TypedColumn[]): Column {
  const groups = numberInOrder(space, { ids: starts, count: starts.length });
  return gather(space, aggregateComplete(space, groups, call, args), groups.ids);
}

/** For frames that reach one end of their partition: one pass from that end gives every frame's result. */
function overRunningFrames(
  space: Workspace,
  partitions: Spans,
  frames: Spans,
  call: AggregateCall,
  args: TypedColumn[],
  fold: Fold,
  isForward: boolean,
): Column {
  const { length } = frames.starts;
  const readers = args.map(({ column, type }) => valueReader(space.heap, column, type));
  const results = new ChunkedColumn(space, call.attribute.type);
  const values: Value[] = [];
  let state: Value = null;
  for (let step = 0; step < length; step++) {
    const row = isForward ? step : length - 1 - step;
    if (row === (isForward ? partitions.starts[row] : partitions.ends[row] - 1)) state = null;
    for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
    state = fold.add(state, values);
    results.add(state !== null && fold.result ? fold.result(state) : state);
  }
  const steps = newInts(space, length);
  for (let row = 0; row < length; row++) {
    const isEmpty = frames.starts[row] >= frames.ends[row];
    steps[row] = isEmpty ? -1 : isForward ? frames.ends[row] - 1 : length - 1 - frames.starts[row];
  }
  return gather(space, results.finish(), steps);
}

/** Makes each frame a group of copies of its rows. It costs the sum of the frames' lengths, as it does in Spark. */
function overAnyFrames(space: Workspace, { starts, ends }: Spans, call: AggregateCall, args: TypedColumn[]): Column {
  const chunks: Column[] = [];
  for (let first = 0, next = 0; first < starts.length; first = next) {
    let total = 0;
    for (; next < starts.length && total < ROWS_PER_CHUNK; next++) total += Math.max(0, ends[next] - starts[next]);
    const chunk = withScratch(space, (scratch) => {
      const [ids, members] = [newInts(scratch, total), newInts(scratch, total)];
      for (let row = first, at = 0; row < next; row++) {
        for (let member = starts[row]; member < ends[row]; member++, at++) {
          ids[at] = row - first;
          members[at] = member;
        }
      }
      const copies = args.map(({ column, type }) => ({ column: gather(scratch, column, members), type }));
      return aggregateComplete(scratch, { ids, count: next - first }, call, copies);
    });
    chunks.push(chunk);
  }
  return concatColumns(space, call.attribute.type, chunks);
}

export function aggregateOverFrames(
  space: Workspace,
  layout: WindowLayout,
  frame: WindowFrame,
  call: AggregateCall,
  args: TypedColumn[],
): Column {
  const [reachesStart, reachesEnd] = [frame.start === -Infinity, frame.end === Infinity];
  if (reachesStart && reachesEnd) return overPartitions(space, layout.partitions, call, args);
  const frames = framesOf(space, layout, frame);
  const fold = reachesStart || reachesEnd ? runningFold(call) : undefined;
  return fold
    ? overRunningFrames(space, layout.partitions, frames, call, args, fold, reachesStart)
    : overAnyFrames(space, frames, call, args);
}
