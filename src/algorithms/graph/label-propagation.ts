/**
 * Finds communities: each vertex starts with its own label, and keeps taking the commonest one among its neighbours.
 *
 * Every edge is a vote at both ends. `synchronous` is LDBC's form, in which all vertices move at once and a tie goes to
 * the least label; two joined vertices then swap labels for ever. Otherwise a round has four turns, each vertex draws
 * its turn afresh, and it keeps a label that ties for the lead, so the run ends where no vertex wants to move.
 * A round takes O(vertices + edges). Method: Raghavan, Albert and Kumara, 2007.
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

export interface LabelPropagationSettings {
  maxIter: number;
  synchronous: boolean;
  as: string;
}

const TURNS = 4;

interface Turn {
  adjacency: Adjacency;
  ranges: VertexRanges;
  labels: Slice<'i32'>;
  next: Slice<'i32'>;
  synchronous: boolean;
  round: number;
  turn: number;
}

const labelByIndex = defineTask(
  'labelPropagation.start',
  (task, { ranges, labels }: Pick<Turn, 'ranges' | 'labels'>) => {
    const [start, end] = boundsOf(ranges, task.partition);
    const own = task.heap.view(labels);
    for (let v = start; v < end; v++) own[v] = v;
  },
);

const takeTurn = defineTask('labelPropagation.turn', (task, input: Turn): number => {
  const { synchronous, turn } = input;
  const { starts, ends, neighbors } = viewAdjacency(task.heap, input.adjacency);
  const [labels, next] = [task.heap.view(input.labels), task.heap.view(input.next)];
  const [start, end] = boundsOf(input.ranges, task.partition);
  let mostVotes = 0;
  for (let v = start; v < end; v++) mostVotes = Math.max(mostVotes, ends[v] - starts[v]);
  // A hash table of pairs: a label, and its votes.
  const [ballots] = allocateZeros(task, 'i32', 2 * tableCapacity(mostVotes));

  function elect(v: number): number {
    // Only as much of the table as keeps it half empty, so that clearing it costs what the votes do.
    const size = Math.min(8 << (31 - Math.clz32(ends[v] - starts[v])), ballots.length);
    let leader = -1;
    let lead = 0;
    let leadPriority = 0;
    for (let i = starts[v]; i < ends[v]; i++) {
      const label = labels[neighbors[i]];
      let slot = mix32(label) & (size - 2);
      while (ballots[slot + 1] > 0 && ballots[slot] !== label) slot = (slot + 2) & (size - 2);
      ballots[slot] = label;
      const votes = ++ballots[slot + 1];
      if (votes < lead) continue;
      // A tie rule that all vertices share would let one label flood the graph.
      const priority = synchronous ? -label : label === labels[v] ? 2 ** 30 : mix32(label ^ mix32(v)) >> 2;
      if (votes === lead && priority < leadPriority) continue;
      leader = label;
      lead = votes;
      leadPriority = priority;
    }
    for (let slot = 1; slot < size; slot += 2) ballots[slot] = 0;
    return leader;
  }

  const draw = mix32(input.round);
  let moved = 0;
  for (let v = start; v < end; v++) {
    if ((v & 0xfff) === 0) task.checkCancelled();
    const isDue = ends[v] > starts[v] && (synchronous || (mix32(v ^ draw) & (TURNS - 1)) === turn);
    next[v] = isDue ? elect(v) : labels[v];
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
    for (let turn = 0; turn < (synchronous ? 1 : TURNS); turn++) {
      const shared = { adjacency, ranges, labels, next, synchronous, round, turn };
      moved += sumOf(await procedure.stage({ name: 'Labels: vote', task: takeTurn, shared, partitions }));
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
    return withGroups(job, graph, grouping, { as, byLeast: !synchronous });
  },
);
