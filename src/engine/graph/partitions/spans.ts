// How algorithms on neighbour lists cut a stage into tasks. It goes by the data alone.
import type { LoopStep } from '../../core/executor/loop.ts';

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
