import { sumOf } from '../../../engine/data/columns/concat.ts';
import { allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Structure } from '../../../engine/graph/graph.ts';
import type { EdgePartition } from '../../../engine/graph/partitions/edge-partition.ts';

export interface Repeats {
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
