/**
 * Finds the distances by weight from one vertex to all others.
 *
 * A vertex waits while its distance is below the one at which its edges were last followed. While few wait, as on a
 * road map, one task runs Dijkstra's search. While many do, tasks share steps, each of which follows the edges of the
 * nearest few of all those waiting. A step starts from a copy of their distances and only takes minima, so its outcome
 * does not depend on timing. Either way a distance ends as the least sum along any path, added from the source on, so
 * the two give the same bits. Method: ρ-stepping, by Dong, Gu, Sun and Zhang, 2021.
 */
import { mix32 } from '../../engine/core/common/murmur.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop, type LoopStep, type LoopTurn } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import { viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { balancedSpan, spanCount, type Span } from '../../engine/graph/partitions/spans.ts';
import { followNearest, VertexHeap } from './dijkstra.ts';
import { kernelsOf } from './kernels.ts';

interface Search {
  lists: Adjacency;
  source: number;
  distances: Slice<'f64'>;
  followedAt: Slice<'f64'>;
  /** A step's vertices and their distances. Each span's begin at the place of its first vertex. */
  chosen: Slice<'i32'>;
  chosenAt: Slice<'f64'>;
  chosenCounts: Slice<'i32'>;
}

interface Progress {
  steps: number;
  threshold: number;
  /** The vertices and entries that steps may still look at. */
  workLeft: number;
}

type Phase = 'alone' | 'choose' | 'follow';

/** A step looks at every vertex, so steps begin when this share of them waits, and end when a quarter of that does. */
const WIDE_SHARE = 1 / 32;
const MIN_WIDE_VERTICES = 512;

/** Taking more of the waiting vertices makes fewer steps, but more of them come nearer later and are followed again. */
const CHOSEN_SHARE = 1 / 4;

/** Some weights would have the same edges followed very often. After this many passes' work, Dijkstra's search ends the job. */
const MAX_PASSES = 8;

const SAMPLE_SIZE = 1024;

function alone(task: TaskContext, search: Search, { steps, workLeft }: Progress): number[] {
  const [distances, followedAt] = [task.heap.view(search.distances), task.heap.view(search.followedAt)];
  const waiting = new VertexHeap(task, distances.length);
  if (steps === 0) {
    followedAt.fill(Infinity);
    distances.fill(Infinity)[search.source] = 0;
    waiting.push(search.source, 0);
  } else for (let v = 0; v < distances.length; v++) if (distances[v] < followedAt[v]) waiting.push(v, distances[v]);
  const maxWaiting = workLeft > 0 ? Math.max(MIN_WIDE_VERTICES, WIDE_SHARE * distances.length) : Infinity;
  followNearest(task, viewAdjacency(task.heap, search.lists), distances, waiting, { maxWaiting, followedAt });
  return [waiting.size];
}

function spanOf(task: TaskContext, { lists, chosenCounts }: Search): Span {
  return balancedSpan(task.heap.view(lists.starts), task.partition, chosenCounts.length);
}

function arraysOf({ distances, followedAt, chosen, chosenAt }: Search): number[] {
  return addressesOf(distances, followedAt, chosen, chosenAt);
}

function choose(task: TaskContext, search: Search, { threshold }: Progress): void {
  task.rows = kernelsOf(task.heap).chooseNearest(...spanOf(task, search), threshold, ...arraysOf(search));
  task.heap.view(search.chosenCounts)[task.partition] = task.rows;
}

function follow(task: TaskContext, search: Search): number[] {
  const { starts, ends, neighbors, weights } = search.lists;
  const [first] = spanOf(task, search);
  const last = first + task.heap.view(search.chosenCounts)[task.partition];
  const arrays = [...arraysOf(search), ...addressesOf(starts, ends, neighbors, weights)];
  task.rows = kernelsOf(task.heap).followChosen(first, last, ...arrays);
  return [task.rows];
}

/** The ascending distances of the waiting vertices in a sample. */
function sampleWaiting(heap: Heap, search: Search, seed: number): Float64Array {
  const [distances, followedAt] = [heap.view(search.distances), heap.view(search.followedAt)];
  const found: number[] = [];
  for (let draw = 0; draw < SAMPLE_SIZE; draw++) {
    const v = (mix32(seed * SAMPLE_SIZE + draw) >>> 1) % distances.length;
    if (distances[v] < followedAt[v]) found.push(distances[v]);
  }
  return Float64Array.from(found).sort();
}

function next(turn: LoopTurn<Phase>, search: Search, progress: Progress): LoopStep<Phase> | undefined {
  const { finished } = turn;
  const tasks = search.chosenCounts.length;
  if (!finished) return { phase: 'alone', tasks: 1 };
  if (finished === 'choose') return { phase: 'follow', tasks };
  if (finished === 'alone' && turn.total(0) === 0) return undefined;
  progress.workLeft -= search.distances.length + (finished === 'follow' ? turn.total(0) : 0);
  const sample = sampleWaiting(turn.heap, search, progress.steps++);
  if (progress.workLeft <= 0 || sample.length < (SAMPLE_SIZE * WIDE_SHARE) / 4) return { phase: 'alone', tasks: 1 };
  // Near the end few are left, and a share of those would not be worth a step.
  const chosen = Math.max(CHOSEN_SHARE * sample.length, (SAMPLE_SIZE * WIDE_SHARE) / 2);
  progress.threshold = sample[Math.min(sample.length, Math.floor(chosen)) - 1];
  return { phase: 'choose', tasks };
}

const stepOutwards = defineLoop<Search, Progress, Phase>('stepping', { phases: { alone, choose, follow }, next });

const STAGES = {
  alone: { name: 'Distances: follow the nearest' },
  choose: { name: 'Distances: choose a step' },
  follow: { name: 'Distances: take a step' },
};

/** The distance of an unreached vertex is Infinity. */
export async function searchByWeight(procedure: Procedure, lists: Adjacency, source: number): Promise<Slice<'f64'>> {
  const [vertexCount, entries] = [lists.starts.length, lists.neighbors.length];
  const doubles = (): Slice<'f64'> => procedure.allocate('f64', vertexCount);
  const spans = spanCount(vertexCount + entries / 16);
  const shared = {
    lists,
    source,
    distances: doubles(),
    followedAt: doubles(),
    chosen: procedure.allocate('i32', vertexCount),
    chosenAt: doubles(),
    chosenCounts: procedure.allocate('i32', spans),
  };
  const state = { steps: 0, threshold: 0, workLeft: MAX_PASSES * (4 * vertexCount + entries) };
  await procedure.loop({ loop: stepOutwards, shared, state, stages: STAGES, maxTasks: spans });
  return shared.distances;
}
