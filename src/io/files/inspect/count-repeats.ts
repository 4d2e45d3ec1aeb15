import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Table } from '../../../engine/data/columns/types.ts';
import { indexIds } from '../../../engine/data/ids/id-index.ts';
import type { Structure } from '../../../engine/graph/graph.ts';
import { buildGraph } from '../../../engine/graph/operators/build.ts';
import type { EdgePartition } from '../../../engine/graph/partitions/edge-partition.ts';

interface Repeats {
  loops: number;
  /** Edges with the same source and target as an earlier one. */
  duplicates: number;
}

const countInPartition = defineTask('files.countRepeats', (task, _: undefined, partition: EdgePartition): Repeats => {
  const [sources, targets, offsets, localSources] = [
    partition.sources.vertices,
    partition.targets.vertices,
    partition.offsets,
    partition.localSources,
  ].map((slice) => task.heap.view(slice));
  // For each source, the last target that it had an edge to, plus 1.
  const [lastTarget] = allocateZeros(task, 'i32', sources.length);
  const repeats = { loops: 0, duplicates: 0 };
  for (let target = 0; target < targets.length; target++) {
    for (let edge = offsets[target]; edge < offsets[target + 1]; edge++) {
      const source = localSources[edge];
      if (sources[source] === targets[target]) repeats.loops++;
      if (lastTarget[source] === target + 1) repeats.duplicates++;
      lastTarget[source] = target + 1;
    }
  }
  task.rows = partition.edges;
  return repeats;
});

export async function countRepeats(job: Job, { partitions }: Structure): Promise<Repeats> {
  const counts = await job.summarize(
    job.dataset({ name: 'Count loops and duplicates', task: countInPartition, shared: undefined, partitions }),
  );
  return {
    loops: sumOf(counts.map(({ loops }) => loops)),
    duplicates: sumOf(counts.map(({ duplicates }) => duplicates)),
  };
}

export async function countPairs(job: Job, table: Table): Promise<Record<'users' | 'items' | 'duplicates', number>> {
  const distinct = async (name: string, column: number): Promise<number> =>
    (await job.summarize(indexIds(job, `Index the ${name} ids`, [{ table, column }]).index)).count;
  const ends = ['src', 'dst'].map((name, i) => ({ name, type: table.schema[i].type }));
  const pairs = await buildGraph(job, { edges: { schema: ends, partitions: table.partitions }, directed: true });
  const { duplicates } = await countRepeats(job, pairs.structure);
  return { users: await distinct('user', 0), items: await distinct('item', 1), duplicates };
}
