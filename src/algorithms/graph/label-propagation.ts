/**
 * Finds communities: each vertex starts with its own label, and repeatedly takes the most frequent label among its
 * neighbours. Every edge is a vote at both ends. `synchronous` is LDBC's form, in which all vertices move at once and a
 * tie goes to the least label, so two adjacent vertices can swap labels for ever. Otherwise each round assigns the
 * vertices at random to four sub-rounds, and a vertex keeps a label that ties for the lead, so the run ends when no
 * vertex moves. A round takes O(vertices), and the edges of those with a neighbour that has just moved.
 * Method: Raghavan, Albert and Kumara, 2007.
 */
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { defineGraphOperator } from '../../engine/graph/graph.ts';
import { balancedSpan, evenSpan, spanCount } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';
import { withGroups, type Grouping } from './labels.ts';

interface LabelPropagationSettings {
  maxIter: number;
  synchronous: boolean;
  as: string;
}

const SUB_ROUNDS = 4;
const VERTICES_PER_CHUNK = 4096;

/** Once the vertices that move have this share of their sub-round's edges, nearly all vertices are next to one. */
const MAX_TRACKED_SHARE = 1 / 4;

interface Propagation {
  adjacency: Adjacency;
  maxIter: number;
  subRounds: number;
  spans: number;
  labels: Slice<'i32'>;
  /** For each vertex, the last turn in which a neighbour moved. */
  touchedAt: Slice<'i32'>;
  /** Pairs of a vertex and its new label. Each span's start at its first vertex. */
  moves: Slice<'i32'>;
  /** By span. */
  moveCounts: Slice<'i32'>;
  maxDegrees: Slice<'i32'>;
}

interface Progress {
  /** The sub-rounds that have ended. */
  turn: number;
  /** The last turn whose moves were too many to note in `touchedAt`. */
  allTouchedAt: number;
  /** In this round so far, or in the last. */
  moved: number;
  moveTasks: number;
}

function start({ heap, partition: span }: TaskContext, shared: Propagation): void {
  const { starts, ends } = viewAdjacency(heap, shared.adjacency);
  const [labels, touchedAt] = [heap.view(shared.labels), heap.view(shared.touchedAt)];
  const [first, last] = balancedSpan(starts, span, shared.spans);
  let maxDegree = 0;
  for (let v = first; v < last; v++) {
    labels[v] = v;
    touchedAt[v] = 0;
    maxDegree = Math.max(maxDegree, ends[v] - starts[v]);
  }
  heap.view(shared.maxDegrees)[span] = maxDegree;
}

/** Lists a span's moves, and gives their number and the edges of their vertices. */
function vote(task: TaskContext, shared: Propagation, { turn, allTouchedAt }: Progress): number[] {
  const { heap, partition: span } = task;
  const { adjacency, subRounds } = shared;
  const kernels = kernelsOf(heap);
  const { starts, ends } = viewAdjacency(heap, adjacency);
  const [first, last] = balancedSpan(starts, span, shared.spans);
  const maxDegree = heap.view(shared.maxDegrees)[span];
  const moves = subslice(shared.moves, 2 * first);
  const scratch = [task.allocate('i32', maxDegree), task.zeros('i32', 2 * kernels.voteTableSlots(maxDegree))];
  const arrays = [...addressesOfGraph(shared), ...addressesOf(shared.touchedAt, moves, ...scratch)];
  let moved = 0;
  for (let from = first; from < last; from += VERTICES_PER_CHUNK) {
    task.checkCancelled();
    const to = Math.min(last, from + VERTICES_PER_CHUNK);
    moved = kernels.vote(from, to, moved, turn, subRounds, allTouchedAt, ...arrays);
  }
  const pairs = heap.view(moves);
  let edges = 0;
  for (let move = 0; move < moved; move++) edges += ends[pairs[2 * move]] - starts[pairs[2 * move]];
  heap.view(shared.moveCounts)[span] = moved;
  task.rows = last - first;
  return [moved, edges];
}

function move(task: TaskContext, shared: Propagation, { turn, allTouchedAt, moveTasks }: Progress): void {
  const { heap } = task;
  const [starts, counts] = [heap.view(shared.adjacency.starts), heap.view(shared.moveCounts)];
  const touchedAt = allTouchedAt === turn ? undefined : shared.touchedAt;
  const [firstSpan, lastSpan] = evenSpan(shared.spans, task.partition, moveTasks);
  for (let span = firstSpan; span < lastSpan; span++) {
    if (counts[span] === 0) continue;
    const moves = subslice(shared.moves, 2 * balancedSpan(starts, span, shared.spans)[0]);
    kernelsOf(heap).applyMoves(counts[span], turn, ...addressesOfGraph(shared), ...addressesOf(touchedAt, moves));
    task.rows += counts[span];
  }
}

function addressesOfGraph({ adjacency: { starts, ends, neighbors }, labels }: Propagation): number[] {
  return addressesOf(starts, ends, neighbors, labels);
}

const rounds = defineLoop<Propagation, Progress, 'start' | 'vote' | 'move'>('labelPropagation', {
  phases: { start, vote, move },
  next(turn, { adjacency, maxIter, subRounds, spans }, progress) {
    if (!turn.finished) return { phase: 'start', tasks: spans };
    if (turn.finished === 'vote' && turn.total(0) > 0) {
      const [moved, edges] = [turn.total(0), turn.total(1)];
      const isTracked = edges * subRounds < MAX_TRACKED_SHARE * adjacency.neighbors.length;
      if (!isTracked) progress.allTouchedAt = progress.turn;
      progress.moved += moved;
      progress.moveTasks = Math.min(spans, spanCount(isTracked ? edges : moved));
      return { phase: 'move', tasks: progress.moveTasks };
    }
    if (turn.finished !== 'start' && ++progress.turn % subRounds === 0) {
      const round = progress.turn / subRounds;
      turn.reportIteration(round, { moved: progress.moved });
      if (progress.moved === 0 || round >= maxIter) return undefined;
      progress.moved = 0;
    }
    return { phase: 'vote', tasks: spans };
  },
});

async function propagate(
  procedure: Procedure,
  input: { adjacency: Block<Adjacency>; maxIter: number; synchronous: boolean },
): Promise<Grouping & { moved: number }> {
  const adjacency = await procedure.hold(input.adjacency);
  const vertices = adjacency.starts.length;
  const subRounds = input.synchronous ? 1 : SUB_ROUNDS;
  const spans = spanCount(vertices + adjacency.neighbors.length / subRounds);
  const allocate = (length: number): Slice<'i32'> => procedure.allocate('i32', length);
  const labels = allocate(vertices);
  const { moved } = await procedure.loop({
    loop: rounds,
    shared: {
      adjacency,
      maxIter: input.maxIter,
      subRounds,
      spans,
      labels,
      touchedAt: allocate(vertices),
      moves: allocate(2 * vertices),
      moveCounts: allocate(spans),
      maxDegrees: allocate(spans),
    },
    state: { turn: 0, allTouchedAt: 0, moved: 0, moveTasks: 0 },
    stages: { start: { name: 'Labels: start' }, vote: { name: 'Labels: vote' }, move: { name: 'Labels: move' } },
    maxTasks: spans,
  });
  return { labels, moved };
}

export const labelPropagation = defineGraphOperator(
  'labelPropagation',
  async (job, graph, { maxIter, synchronous, as }: LabelPropagationSettings) => {
    const input = { adjacency: adjacencyOf(graph.structure, 'either'), maxIter, synchronous };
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
