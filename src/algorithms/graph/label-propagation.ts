/**
 * Finds communities: each vertex starts with its own label, and repeatedly takes the most frequent label among its
 * neighbours. Every edge is a vote at both ends. `synchronous` is LDBC's form, in which all vertices move at once and a
 * tie goes to the least label, so two adjacent vertices can swap labels for ever. Otherwise each round assigns the
 * vertices at random to four sub-rounds, and a vertex keeps a label that ties for the lead, so the run ends when no
 * vertex moves. A round takes O(vertices + edges). Method: Raghavan, Albert and Kumara, 2007.
 */
import { mix32 } from '../../engine/core/common/murmur.ts';
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { allocateZeros, tableCapacity } from '../../engine/data/columns/scratch.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { defineGraphOperator } from '../../engine/graph/graph.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';
import { withGroups, type Grouping } from './labels.ts';

interface LabelPropagationSettings {
  maxIter: number;
  synchronous: boolean;
  as: string;
}

const SUB_ROUNDS = 4;

interface SubRound {
  adjacency: Adjacency;
  ranges: VertexRanges;
  labels: Slice<'i32'>;
  next: Slice<'i32'>;
  synchronous: boolean;
  round: number;
  subRound: number;
}

const labelByIndex = defineTask(
  'labelPropagation.start',
  (task, { ranges, labels }: Pick<SubRound, 'ranges' | 'labels'>) => {
    const [start, end] = boundsOf(ranges, task.partition);
    const own = task.heap.view(labels);
    for (let v = start; v < end; v++) own[v] = v;
  },
);

const runSubRound = defineTask('labelPropagation.turn', (task, input: SubRound): number => {
  const { synchronous, subRound } = input;
  const { starts, ends, neighbors } = viewAdjacency(task.heap, input.adjacency);
  const [labels, next] = [task.heap.view(input.labels), task.heap.view(input.next)];
  const [start, end] = boundsOf(input.ranges, task.partition);
  let maxVotes = 0;
  for (let v = start; v < end; v++) maxVotes = Math.max(maxVotes, ends[v] - starts[v]);
  // A hash table of pairs: a label, and its votes.
  const [voteTable] = allocateZeros(task, 'i32', 2 * tableCapacity(maxVotes));

  function mostFrequentLabel(v: number): number {
    // Use only enough of the table to keep it half empty, so that clearing it takes O(degree).
    const size = Math.min(8 << (31 - Math.clz32(ends[v] - starts[v])), voteTable.length);
    let best = -1;
    let bestVotes = 0;
    let bestPriority = 0;
    for (let i = starts[v]; i < ends[v]; i++) {
      const label = labels[neighbors[i]];
      let slot = mix32(label) & (size - 2);
      while (voteTable[slot + 1] > 0 && voteTable[slot] !== label) slot = (slot + 2) & (size - 2);
      voteTable[slot] = label;
      const votes = ++voteTable[slot + 1];
      if (votes < bestVotes) continue;
      // Ties are broken differently at each vertex, since a shared rule would let one label flood the graph.
      const priority = synchronous ? -label : label === labels[v] ? 2 ** 30 : mix32(label ^ mix32(v)) >> 2;
      if (votes === bestVotes && priority < bestPriority) continue;
      best = label;
      bestVotes = votes;
      bestPriority = priority;
    }
    for (let slot = 1; slot < size; slot += 2) voteTable[slot] = 0;
    return best;
  }

  const draw = mix32(input.round);
  let moved = 0;
  for (let v = start; v < end; v++) {
    if ((v & 0xfff) === 0) task.checkCancelled();
    const isDue = ends[v] > starts[v] && (synchronous || (mix32(v ^ draw) & (SUB_ROUNDS - 1)) === subRound);
    next[v] = isDue ? mostFrequentLabel(v) : labels[v];
    if (next[v] !== labels[v]) moved++;
  }
  task.rows = end - start;
  return moved;
});

async function propagate(
  procedure: Procedure,
  input: { adjacency: Block<Adjacency>; ranges: VertexRanges; maxIter: number; synchronous: boolean },
): Promise<Grouping & { moved: number }> {
  const { adjacency, ranges, maxIter, synchronous } = input;
  const partitions = ranges.count;
  let [labels, next] = [procedure.allocate('i32', ranges.vertexCount), procedure.allocate('i32', ranges.vertexCount)];
  await procedure.stage({ name: 'Labels: start', task: labelByIndex, shared: { ranges, labels }, partitions });
  let moved = Infinity;
  for (let round = 1; round <= maxIter && moved > 0; round++) {
    moved = 0;
    for (let subRound = 0; subRound < (synchronous ? 1 : SUB_ROUNDS); subRound++) {
      const shared = { adjacency, ranges, labels, next, synchronous, round, subRound };
      moved += sumOf(await procedure.stage({ name: 'Labels: vote', task: runSubRound, shared, partitions }));
      [labels, next] = [next, labels];
    }
    procedure.reportIteration(round, { moved });
  }
  return { labels, moved };
}

export const labelPropagation = defineGraphOperator(
  'labelPropagation',
  async (job, graph, { maxIter, synchronous, as }: LabelPropagationSettings) => {
    const { structure } = graph;
    const input = {
      adjacency: adjacencyOf(structure, 'either'),
      ranges: structure.vertices.ranges,
      maxIter,
      synchronous,
    };
    const grouping = job.procedure('Label propagation', propagate, input);
    const { moved } = await job.summarize(grouping);
    if (moved > 0) {
      job.notify(
        `labelPropagation stopped at maxIter = ${maxIter}, when ${moved} of the vertices had just changed their label. ` +
          (synchronous
            ? 'The synchronous form may never settle.'
            : 'Raise maxIter, or leave it out, to let them settle.'),
      );
    }
    return withGroups(job, graph, grouping, { as, byMinId: !synchronous });
  },
);
