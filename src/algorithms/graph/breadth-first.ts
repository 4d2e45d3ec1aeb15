/**
 * Counts the hops from one vertex to all others, in O(vertices + edges).
 *
 * While the frontier is narrow, one task goes on alone from level to level, so a deep graph costs no stages. A wide
 * level is shared among tasks, which push along the frontier's edges. If the lists are symmetric and the frontier has
 * most of the edges left, the unreached vertices pull instead, and each stops at its first neighbour in the frontier.
 * Other lists would need their reverse for that, which costs more to build than pulling saves.
 * Method: Beamer, Asanović and Patterson, 2012.
 */
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop, type LoopStep, type LoopTurn } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import { viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { balancedSpan, spanCount, type Span } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';

/** The depth of a vertex that a search has not reached. */
export const UNREACHED = 2 ** 31 - 1;

export interface HopSearch {
  lists: Adjacency;
  source: number;
  depths: Slice<'i32'>;
  /** Vertices further away than this are left unreached. */
  maxHops?: number;
}

interface QueueOptions {
  /** The search ends once this vertex has its depth. */
  target?: number;
  /** Gets, for each vertex that is reached, the one before it. */
  previous?: Int32Array;
  /** The search pauses once this many vertices are waiting. */
  maxWaiting?: number;
}

/** Starts the queue with the vertices at `level`, and forgets deeper ones, so that a task can be run again. */
function queueLevel(depths: Int32Array, level: number, queue: Int32Array): number {
  let queued = 0;
  for (let v = 0; v < depths.length; v++) {
    if (depths[v] === level) queue[queued++] = v;
    else if (depths[v] > level) depths[v] = UNREACHED;
  }
  return queued;
}

/** Sets the depths as they are before the first level. */
export function startAt(source: number, depths: Int32Array): void {
  depths.fill(UNREACHED)[source] = 0;
}

/** Searches from `level` on in one task. Gives the first level that it has not finished, or `UNREACHED` if none is left. */
export function searchAlone(task: TaskContext, search: HopSearch, level: number, options: QueueOptions = {}): number {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, search.lists);
  const { source, maxHops = UNREACHED } = search;
  const { target = -1, previous, maxWaiting = UNREACHED } = options;
  const depths = task.heap.view(search.depths);
  const [queue] = allocateArray(task, 'i32', depths.length);
  let queued = 1;
  if (level > 0) queued = queueLevel(depths, level, queue);
  else startAt((queue[0] = source), depths);
  let next = 0;
  for (; next < queued; next++) {
    const v = queue[next];
    const depth = depths[v];
    if (v === target || depth >= maxHops || queued - next >= maxWaiting) break;
    if ((next & 0xfff) === 0) task.checkCancelled();
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if (depths[u] !== UNREACHED) continue;
      depths[u] = depth + 1;
      queue[queued++] = u;
      if (previous) previous[u] = v;
    }
  }
  task.rows = next;
  return next < queued ? depths[queue[next]] : UNREACHED;
}

export interface SharedHopSearch extends HopSearch {
  /** Whether each vertex is in the lists of all its neighbours. */
  isSymmetric: boolean;
  /** Gets the depths as doubles, with Infinity for the unreached. */
  distances?: Slice<'f64'>;
}

export interface HopProgress {
  /** All vertices up to this depth have been reached. */
  level: number;
  wideLevels: number;
}

type Phase = 'alone' | 'measure' | 'push' | 'pull' | 'convert';

const MIN_WIDE_ENTRIES = 2 ** 14;

/** Pulling pays once the unreached vertices have at most this many times the frontier's entries. */
const PULL_RATIO = 4;

/** A wide level looks at every vertex, so it should have about half as many entries or more. */
function minWideVertices({ starts, neighbors }: Adjacency): number {
  return Math.min(
    UNREACHED,
    Math.ceil((Math.max(MIN_WIDE_ENTRIES, starts.length / 2) * starts.length) / neighbors.length),
  );
}

export function levelTasks({ starts, neighbors }: Adjacency): number {
  return spanCount(starts.length + neighbors.length / 4);
}

function spanOf(task: TaskContext, { lists }: HopSearch): Span {
  const span = balancedSpan(task.heap.view(lists.starts), task.partition, levelTasks(lists));
  task.rows = span[1] - span[0];
  return span;
}

function arraysOf({ lists, depths }: HopSearch): number[] {
  return addressesOf(lists.starts, lists.ends, lists.neighbors, depths);
}

/** One of `levelTasks`. `search.lists` say where each vertex is reached from. Gives how many vertices it reached. */
export function pull(task: TaskContext, search: HopSearch, { level }: { level: number }): number[] {
  return [kernelsOf(task.heap).pullLevel(...spanOf(task, search), level, ...arraysOf(search))];
}

function measure(task: TaskContext, search: HopSearch, { level }: HopProgress): number[] {
  const { lists, depths } = search;
  const [sizes, slice] = allocateArray(task, 'i32', 3);
  kernelsOf(task.heap).measureFrontier(
    ...spanOf(task, search),
    level,
    ...addressesOf(lists.starts, lists.ends, depths, slice),
  );
  return [...sizes];
}

function next(turn: LoopTurn<Phase>, search: SharedHopSearch, progress: HopProgress): LoopStep<Phase> | undefined {
  const { lists, maxHops = UNREACHED } = search;
  const shareOut = (phase: Phase): LoopStep<Phase> => ({ phase, tasks: levelTasks(lists) });
  const finish = search.distances && shareOut('convert');
  switch (turn.finished) {
    case undefined:
      return { phase: 'alone', tasks: 1 };
    case 'measure': {
      const [vertices, entries, unreachedEntries] = [0, 1, 2].map((position) => turn.total(position));
      if (vertices === 0) return finish;
      if (vertices < minWideVertices(lists)) return { phase: 'alone', tasks: 1 };
      progress.wideLevels++;
      return shareOut(search.isSymmetric && unreachedEntries <= PULL_RATIO * entries ? 'pull' : 'push');
    }
    case 'convert':
      return undefined;
    default:
      progress.level = turn.finished === 'alone' ? turn.total(0) : progress.level + 1;
      return progress.level < maxHops ? shareOut('measure') : finish;
  }
}

const searchLevels = defineLoop<SharedHopSearch, HopProgress, Phase>('breadthFirst', {
  phases: {
    alone: (task, search, { level }) => [
      searchAlone(task, search, level, { maxWaiting: minWideVertices(search.lists) }),
    ],
    measure,
    push: (task, search, { level }) =>
      kernelsOf(task.heap).pushLevel(...spanOf(task, search), level, ...arraysOf(search)),
    pull,
    convert: (task, search) =>
      kernelsOf(task.heap).depthsToDistances(...spanOf(task, search), search.depths.offset, search.distances!.offset),
  },
  next,
});

const STAGES = {
  alone: { name: 'Search: narrow levels' },
  measure: { name: 'Search: measure the frontier' },
  push: { name: 'Search: push a level' },
  pull: { name: 'Search: pull a level' },
  convert: { name: 'Search: write the distances' },
};

/** Fills `search.depths`. A search that `maxHops` ended can go on from the progress that it gave. */
export function searchByHops(
  procedure: Procedure,
  search: SharedHopSearch,
  state: HopProgress = { level: 0, wideLevels: 0 },
): Promise<HopProgress> {
  return procedure.loop({
    loop: searchLevels,
    shared: search,
    state,
    stages: STAGES,
    maxTasks: levelTasks(search.lists),
  });
}
