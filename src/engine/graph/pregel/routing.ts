import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { countsToStarts, startsOf, type EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Side } from './program.ts';

/** The routing table indexed by vertex, so that a sparse superstep finds the mirrors of just the active vertices. */
export interface Routing {
  /** Vertex v has the entries `offsets[v]` up to `offsets[v + 1]` of `slots` and `partitionIds`. */
  offsets: Slice<'i32'>;
  slots: Slice<'i32'>;
  /** The partition that each slot is in. */
  partitionIds: Slice<'u16'>;
  /** For each range and then each partition, the first slot of that range's mirrors. */
  segments: Slice<'i32'>;
}

export interface RoutingView {
  offsets: Int32Array;
  slots: Int32Array;
  partitionIds: Uint16Array;
  segments: Int32Array;
}

const views = new WeakMap<Record<Side, Routing>, Record<Side, RoutingView>>();

export function viewRouting(heap: Heap, routing: Record<Side, Routing>): Record<Side, RoutingView> {
  const viewSide = ({ offsets, slots, partitionIds, segments }: Routing): RoutingView => ({
    offsets: heap.view(offsets),
    slots: heap.view(slots),
    partitionIds: heap.view(partitionIds),
    segments: heap.view(segments),
  });
  if (!views.has(routing))
    views.set(routing, { sources: viewSide(routing.sources), targets: viewSide(routing.targets) });
  return views.get(routing)!;
}

interface Input<Partition> {
  ranges: VertexRanges;
  partitions: readonly Partition[];
  side: Side;
}

const routeRange = defineTask(
  'pregel.route',
  (task, input: Input<EdgePartition> & { routing: Routing; bases: number[] }) => {
    const { heap, partition: range } = task;
    const { routing, bases } = input;
    const [start, end] = boundsOf(input.ranges, range);
    const [slots, partitionIds, segments] = [
      heap.view(routing.slots),
      heap.view(routing.partitionIds),
      heap.view(routing.segments),
    ];
    const mirrors = input.partitions.map((partition) => {
      const cuts = heap.view(partition[input.side].cuts);
      return { vertices: heap.view(partition[input.side].vertices), first: cuts[range], last: cuts[range + 1] };
    });
    // A range writes only its own vertices' end offsets. `offsets[start]` is written by the previous range.
    const next = heap
      .view(routing.offsets)
      .subarray(start, end + 1)
      .fill(0, 1);
    for (const { vertices, first, last } of mirrors) for (let i = first; i < last; i++) next[vertices[i] - start + 1]++;
    countsToStarts(
      next,
      mirrors.reduce((total, { first }) => total + first, 0),
    );
    mirrors.forEach(({ vertices, first, last }, p) => {
      segments[range * mirrors.length + p] = bases[p] + first;
      for (let i = first; i < last; i++) {
        const entry = next[vertices[i] - start + 1]++;
        slots[entry] = bases[p] + i;
        partitionIds[entry] = p;
      }
    });
    task.rows = end - start;
  },
);

async function route(procedure: Procedure, input: Input<Block<EdgePartition>>): Promise<Routing> {
  const { ranges, partitions, side } = input;
  const bases = startsOf((await procedure.summarize(partitions)).map((partition) => partition[side].vertices.length));
  const routing = {
    offsets: procedure.allocate('i32', ranges.vertexCount + 1),
    slots: procedure.allocate('i32', bases[partitions.length]),
    partitionIds: procedure.allocate('u16', bases[partitions.length]),
    segments: procedure.allocate('i32', ranges.count * partitions.length),
  };
  procedure.heap.view(routing.offsets)[0] = 0;
  const shared = { ...input, routing, bases };
  await procedure.stage({ name: 'Index the mirrors by vertex', task: routeRange, shared, partitions: ranges.count });
  return routing;
}

export function routingOf(planner: Planner, input: Input<Block<EdgePartition>>): Block<Routing> {
  return planner.procedure('Routing table', route, input);
}
