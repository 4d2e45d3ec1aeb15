// How algorithms on neighbour lists cut a stage into tasks. It goes by the data alone.
import type { LoopStep } from '../../core/executor/loop.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { EdgePartition } from './edge-partition.ts';

/** Enough for 16 cores to finish at about the same time. */
export const MAX_SPANS = 64;

/** About a tenth of a millisecond, in vertices or list entries. */
const WORK_PER_SPAN = 2 ** 14;

export function spanCount(work: number): number {
  return Math.max(1, Math.min(MAX_SPANS, Math.floor(work / WORK_PER_SPAN)));
}

/** The first item of a span, and the one after its last. */
export type Span = [first: number, last: number];

export function evenSpan(length: number, span: number, spans: number): Span {
  return [Math.floor((length * span) / spans), Math.floor((length * (span + 1)) / spans)];
}

/** The least position below `length` that passes `test`, which all later ones must pass too, or else `length`. */
export function firstPassing(length: number, test: (position: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Divides the vertices so that each span has about as many vertices and list entries together. */
export function balancedSpan(starts: Int32Array, span: number, spans: number): Span {
  const work = starts.length + (starts.at(-1) ?? 0);
  const [from, to] = evenSpan(work, span, spans);
  return [
    firstPassing(starts.length, (v) => v + starts[v] >= from),
    firstPassing(starts.length, (v) => v + starts[v] >= to),
  ];
}

export function targetOf(heap: Heap, { offsets, targets }: EdgePartition, arc: number): number {
  const ends = heap.view(offsets);
  return heap.view(targets.vertices)[firstPassing(targets.vertices.length, (t) => ends[t + 1] > arc)];
}

/** What a round of sums spends on a vertex, and on a task, in arcs. */
const WORK_PER_VERTEX = 5;
const WORK_PER_SUMMED_SPAN = 2 ** 17;
const SAMPLES_PER_SPAN = 16;
const GOLDEN_RATIO = 1.618;

/**
 * Divides the vertices into spans with about equal work, when a vertex's work is to sum the arcs that point at it. Gives
 * each span's first vertex, and then their end. Only a sample of the arcs is looked at.
 */
export function cutByArcs(heap: Heap, vertexCount: number, partitions: readonly EdgePartition[]): number[] {
  const work = partitions.reduce((total, { edges }) => total + edges, WORK_PER_VERTEX * vertexCount);
  // A power of two divides evenly among 2, 4, 8 or 16 executors.
  const spans = Math.min(MAX_SPANS, 2 ** Math.round(Math.log2(Math.max(1, work / WORK_PER_SUMMED_SPAN))));
  const interval = Math.max(1, work) / (spans * SAMPLES_PER_SPAN);
  const samples: number[] = [];
  for (let at = interval / 2; at < WORK_PER_VERTEX * vertexCount; at += interval) {
    samples.push(Math.floor(at / WORK_PER_VERTEX));
  }
  partitions.forEach((partition, p) => {
    // Partitions are often alike, so each starts at another point.
    for (let arc = interval * ((p * GOLDEN_RATIO) % 1); arc < partition.edges; arc += interval) {
      samples.push(targetOf(heap, partition, arc));
    }
  });
  const sorted = Int32Array.from(samples).sort();
  const cuts = Array.from({ length: spans - 1 }, (_, s) => sorted[Math.floor(((s + 1) * sorted.length) / spans)]);
  return [0, ...cuts, vertexCount];
}

export function spanOf({ bounds }: { bounds: readonly number[] }, span: number): Span {
  return [bounds[span], bounds[span + 1]];
}

/** The `next` of a loop that goes once through the stages `steps`, each of another phase. */
export function stepAfter<Phase extends string>(
  { finished }: { finished: Phase | undefined },
  { steps }: { steps: readonly LoopStep<Phase>[] },
): LoopStep<Phase> | undefined {
  return steps.at(steps.findIndex(({ phase }) => phase === finished) + 1);
}

/** A stage for each phase that has tasks, in the order given. */
export function stepsOf<Phase extends string>(tasks: Record<Phase, number>): LoopStep<Phase>[] {
  const phases = Object.keys(tasks) as Phase[];
  return phases.map((phase) => ({ phase, tasks: tasks[phase] })).filter((step) => step.tasks > 0);
}
