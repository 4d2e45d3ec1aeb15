import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Column } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { aggregateAtOnce } from '../aggregates/aggregate.ts';
import { runningFold, type Fold } from '../aggregates/running.ts';
import { ChunkedColumn } from '../compile/column-sinks.ts';
import type { AggregateCall } from '../logical.ts';
import type { WindowFrame } from '../syntax/ast.ts';
import { numberInOrder, type TypedColumn } from './group.ts';
import { framesOf, type Spans, type WindowLayout } from './window-frames.ts';
import { newInts, withScratch, type Workspace } from './workspace.ts';

const ROWS_PER_PIECE = 1 << 18;

function overPartitions(space: Workspace, { starts }: Spans, call: AggregateCall, args: TypedColumn[]): Column {
  const groups = numberInOrder(space, { ids: starts, count: starts.length });
  return gather(space, aggregateAtOnce(space, groups, call, args), groups.ids);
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
  const pieces: Column[] = [];
  for (let first = 0, next = 0; first < starts.length; first = next) {
    let total = 0;
    for (; next < starts.length && total < ROWS_PER_PIECE; next++) total += Math.max(0, ends[next] - starts[next]);
    const piece = withScratch(space, (scratch) => {
      const [ids, members] = [newInts(scratch, total), newInts(scratch, total)];
      for (let row = first, at = 0; row < next; row++) {
        for (let member = starts[row]; member < ends[row]; member++, at++) {
          ids[at] = row - first;
          members[at] = member;
        }
      }
      const copies = args.map(({ column, type }) => ({ column: gather(scratch, column, members), type }));
      return aggregateAtOnce(scratch, { ids, count: next - first }, call, copies);
    });
    pieces.push(piece);
  }
  return concatColumns(space, call.attribute.type, pieces);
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
