import type { Block } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { subslice } from '../../core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { EdgeColumn, Structure } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import { countsToStarts, type EdgePartition } from '../partitions/edge-partition.ts';
import { reorderedColumns } from './columns.ts';

/** Directed edges, with some of their columns. An undirected edge is two arcs. */
export interface Arcs {
  partitions: readonly Block<EdgePartition>[];
  columns: readonly EdgeColumn[];
}

/** `out` follows edges from their source, `in` from their target, and `either` from both. */
export type Direction = 'out' | 'in' | 'either';

/** For each local target, the local id that the same vertex has as a source, or -1. */
function sameVertexAsSource(sources: Int32Array, targets: Int32Array, sourceIds: Int32Array): void {
  for (let t = 0, s = 0; t < targets.length; t++) {
    while (s < sources.length && sources[s] < targets[t]) s++;
    sourceIds[t] = s < sources.length && sources[s] === targets[t] ? s : -1;
  }
}

const reversePartition = defineTask('graph.turn', (task, keepLoops: boolean, own: EdgePartition): EdgePartition => {
  const { heap } = task;
  const kernels = graphKernels(heap);
  const [cursors, offsets] = allocateZeros(task, 'i32', own.sources.vertices.length + 1);
  const [localSources, origins] = [task.allocate('i32', own.edges), task.allocate('i32', own.edges)];
  const [skipped] = allocateArray(task, 'i32', own.targets.vertices.length);
  const bySource = subslice(offsets, 1).offset;
  const groups = [own.offsets.offset, skipped.length, own.localSources.offset, skipped.byteOffset, bySource] as const;

  kernels.countBySource(own.localSources.offset, own.edges, bySource);
  if (keepLoops) skipped.fill(-1);
  else {
    sameVertexAsSource(heap.view(own.sources.vertices), heap.view(own.targets.vertices), skipped);
    kernels.subtractSkipped(...groups);
  }
  countsToStarts(cursors);
  kernels.placeBySource(...groups, localSources.offset, origins.offset);
  const edges = (task.rows = cursors[cursors.length - 1]);
  return {
    edges,
    sources: own.targets,
    targets: own.sources,
    offsets,
    localSources: subslice(localSources, 0, edges),
    origins: subslice(origins, 0, edges),
  };
});

/** Reverses every arc within its partition, keeping the local ids. The result also serves as the index by source. */
export function reverseArcs(planner: Planner, arcs: Arcs, { keepLoops } = { keepLoops: true }): Arcs {
  const { blocks } = planner.dataset({
    name: 'Index the edges by source',
    task: reversePartition,
    shared: keepLoops,
    partitions: arcs.partitions,
    retention: 'kept',
  });
  return { partitions: blocks, columns: reorderedColumns(planner, arcs.columns, blocks) };
}

/**
 * The arcs by which a walk in `direction` can go. An undirected edge leads both ways whatever the direction, but a loop
 * only once.
 */
export function arcsOf(structure: Structure, direction: Direction, columns: readonly EdgeColumn[] = []): Arcs {
  const { planner, directed, partitions } = structure;
  const forward = { partitions, columns };
  if (directed && direction === 'out') return forward;
  const backward = reverseArcs(planner, forward, { keepLoops: directed });
  if (directed && direction === 'in') return backward;
  return {
    partitions: [...partitions, ...backward.partitions],
    columns: columns.map((column, i) => ({ ...column, parts: [...column.parts, ...backward.columns[i].parts] })),
  };
}
