/**
 * Gives each vertex the largest k for which it lies in a subgraph where every vertex has k neighbours or more.
 *
 * Direction, loops and parallel edges are ignored. Vertices are peeled off in order of their remaining degree, which
 * takes O(vertices + edges). Method: Matula and Beck, 1983.
 *
 * In a large graph, most of the time goes into fetching the lists of the vertices that are peeled. When many wait, tasks
 * share that, and pick out the neighbours that are left. One task then lowers their degrees: the same few hubs are in
 * most lists, so tasks that did it at once would take the same cache lines from each other all the time.
 */
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { LONG } from '../../engine/data/columns/data-types.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import { simpleAdjacencyOf, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { MAX_SPANS } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';

interface Peeling extends Adjacency {
  /** A degree never falls below the current k, so it ends as the vertex's core number. */
  degrees: Slice<'i32'>;
  /** The vertices in the order in which they are peeled. */
  queue: Slice<'i32'>;
  remaining: Slice<'i32'>;
  /** A bitmap of most of the vertices that have been queued. */
  removed: Slice<'i32'>;
  /** For each share, its place in the queue and its place in `found`. */
  cuts: Slice<'i32'>;
  found: Slice<'i32'>;
  foundCounts: Slice<'i32'>;
}

interface Progress {
  k: number;
  /** The length of `remaining`. */
  listed: number;
  queued: number;
  shares: number;
}

const ENTRIES_PER_SHARE = 4096;
const MIN_SHARES = 4;

/** Lists of up to this many entries in all stay in the cache, so sharing them out costs more than it saves. */
const MAX_ENTRIES_PEELED_ALONE = 2 ** 20;

/** A long chain frees a vertex or two at a time, and a call for so few would cost more than they do. */
const MIN_VERTICES_PER_CALL = 32;

function foundBy(task: TaskContext, { cuts, found }: Peeling, share: number): number {
  return subslice(found, task.heap.view(cuts)[2 * share + 1]).offset;
}

/** Takes in what the last shares found, and peels until there is enough to share again, or nothing is left. */
function peel(task: TaskContext, peeling: Peeling, progress: Progress): number[] {
  const { starts, ends, neighbors, degrees, queue, remaining, removed, cuts } = peeling;
  const kernels = kernelsOf(task.heap);
  let { k, listed, queued } = progress;
  if (k < 0) kernels.startPeeling(listed, ...addressesOf(starts, ends, degrees, remaining));
  task.heap
    .view(peeling.foundCounts)
    .subarray(0, progress.shares)
    .forEach((count, share) => {
      queued = kernels.lowerDegrees(k, count, queued, queue.offset, degrees.offset, foundBy(task, peeling, share));
      task.rows += count;
    });
  const isAlone = neighbors.length <= MAX_ENTRIES_PEELED_ALONE;
  const toCut = addressesOf(queue, starts, ends, removed, cuts);
  const toPeel = addressesOf(queue, degrees, starts, ends, neighbors);
  for (let next = task.heap.view(cuts)[2 * progress.shares]; queued < degrees.length;) {
    task.checkCancelled();
    if (next === queued) {
      // A vertex is scanned at most once for each k up to its degree, and once more: O(edges) in all.
      queued = kernels.queueLevel(k, listed, queued, ...addressesOf(queue, degrees, remaining));
      listed = degrees.length - next;
      k = task.heap.view(degrees)[task.heap.view(queue)[next]];
      continue;
    }
    const shares = isAlone ? 0 : kernels.cutShares(next, queued, ENTRIES_PER_SHARE, MAX_SPANS, ...toCut);
    if (shares >= MIN_SHARES) return [k, listed, queued, shares];
    const to = isAlone ? degrees.length : Math.max(queued, next + MIN_VERTICES_PER_CALL);
    queued = kernels.peel(k, next, to, queued, ...toPeel);
    next = Math.min(to, queued);
  }
  return [k, listed, queued, 0];
}

function find(task: TaskContext, peeling: Peeling): void {
  const { heap, partition: share } = task;
  const { starts, ends, neighbors, queue, removed } = peeling;
  const [from, , to] = heap.view(peeling.cuts).subarray(2 * share);
  const arrays = [...addressesOf(queue, starts, ends, neighbors, removed), foundBy(task, peeling, share)];
  heap.view(peeling.foundCounts)[share] = kernelsOf(heap).findLiveNeighbors(from, to, ...arrays);
  task.rows = to - from;
}

const peelAll = defineLoop<Peeling, Progress, 'peel' | 'find'>('kCore', {
  phases: { peel, find },
  next(turn, _peeling, progress) {
    if (turn.finished !== 'peel') return { phase: 'peel', tasks: 1 };
    [progress.k, progress.listed, progress.queued, progress.shares] = [0, 1, 2, 3].map((position) =>
      turn.total(position),
    );
    return progress.shares > 0 ? { phase: 'find', tasks: progress.shares } : undefined;
  },
});

const STAGES = {
  peel: { name: 'k-core: peel', repeatable: false },
  find: { name: 'k-core: find the neighbours left' },
};

async function findCores(procedure: Procedure, adjacency: Block<Adjacency>): Promise<Batch> {
  const lists = await procedure.hold(adjacency);
  const count = lists.starts.length;
  const shared = {
    ...lists,
    degrees: procedure.allocate('i32', count),
    queue: procedure.allocate('i32', count),
    remaining: procedure.allocate('i32', count),
    removed: await procedure.zeros('i32', Math.ceil(count / 32)),
    cuts: await procedure.zeros('i32', 2 * MAX_SPANS + 1),
    found: procedure.allocate('i32', Math.min(lists.neighbors.length, MAX_SPANS * ENTRIES_PER_SHARE + count)),
    foundCounts: procedure.allocate('i32', MAX_SPANS),
  };
  const state = { k: -1, listed: count, queued: 0, shares: 0 };
  await procedure.loop({ loop: peelAll, shared, state, stages: STAGES, maxTasks: MAX_SPANS });
  return { rows: count, columns: [plain(shared.degrees)] };
}

export const kCore = defineGraphOperator('kCore', (job, graph, { as }: { as: string }) =>
  withVertexBatch(graph, job.procedure('k-core', findCores, simpleAdjacencyOf(graph.structure)), [
    { name: as, type: LONG },
  ]),
);
