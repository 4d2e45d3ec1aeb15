import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { plain } from '../../data/columns/build.ts';
import { arrayOf, LONG } from '../../data/columns/data-types.ts';
import { sliceColumn } from '../../data/columns/gather.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { columnAt, defineGraphOperator, type ColumnAt } from '../graph.ts';
import { countsToStarts, type EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';

interface Cut {
  ranges: VertexRanges;
  partitions: readonly EdgePartition[];
}

/** For each vertex of the task's range, the partitions that mirror it, in order. */
function listMirrors(task: TaskContext, { ranges, partitions }: Cut): Record<'offsets' | 'partitionIds', Slice<'i32'>> {
  const { heap, partition: range } = task;
  const [first, last] = boundsOf(ranges, range);
  const [latest] = allocateArray(task, 'i32', last - first);
  function forEachMirror(visit: (vertex: number, partition: number) => void): void {
    latest.fill(-1);
    partitions.forEach(({ sources, targets }, p) => {
      for (const mirrors of [sources, targets]) {
        const cuts = heap.view(mirrors.cuts);
        for (const v of heap.view(subslice(mirrors.vertices, cuts[range], cuts[range + 1]))) {
          if (latest[v - first] !== p) visit(v - first, p);
          latest[v - first] = p;
        }
      }
    });
  }
  const [next, offsets] = allocateZeros(task, 'i32', last - first + 1);
  forEachMirror((vertex) => next[vertex + 1]++);
  const [listed, partitionIds] = allocateArray(
    task,
    'i32',
    next.reduce((total, count) => total + count),
  );
  countsToStarts(next);
  forEachMirror((vertex, p) => (listed[next[vertex + 1]++] = p));
  task.rows = last - first;
  return { offsets, partitionIds };
}

const routeRange = defineTask('graph.routingTable', (task, cut: Cut & { id: ColumnAt<Batch> }): Batch => {
  const { offsets, partitionIds } = listMirrors(task, cut);
  const [ranges, masters] = allocateArray(task, 'i32', task.rows);
  ranges.fill(task.partition);
  const ids = sliceColumn(columnAt(cut.id), ...boundsOf(cut.ranges, task.partition));
  return {
    rows: task.rows,
    columns: [ids, plain(masters), { encoding: 'list', offsets, elements: plain(partitionIds) }],
  };
});

export const routingTable = defineGraphOperator('graph.routingTable', (job, graph, _options: undefined): Table => {
  const { partitions, vertices } = graph.structure;
  const shared = { ranges: vertices.ranges, partitions, id: graph.vertexColumns[0] };
  const { blocks } = job.dataset({
    name: 'Routing table',
    task: routeRange,
    shared,
    partitions: vertices.ranges.count,
  });
  const schema = [
    { name: 'id', type: vertices.idType },
    { name: 'master', type: LONG },
    { name: 'mirrors', type: arrayOf(LONG) },
  ];
  return { schema, partitions: blocks };
});
