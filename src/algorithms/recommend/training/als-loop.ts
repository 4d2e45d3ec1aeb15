// The iterations of ALS, as the executors run them.
import { defineLoop, type LoopStep } from '../../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, strideOf } from '../kernels.ts';
import type { RatingBlock } from '../ratings/ratings.ts';
import type { Objective } from '../solvers/normal-equations.ts';
import { MAX_QUEUED_RANK, QUEUED_ROWS, RowQueue } from '../solvers/row-queue.ts';
import { RowSolver, type SolverName } from '../solvers/row-solver.ts';
import { mergeGramParts, sumGramPart, type Gram } from './gram.ts';
import type { RowSpan } from './row-spans.ts';
import { drawStartingFactors, type StartSettings } from './starting-factors.ts';

/** The users or the items. */
export interface Side {
  blocks: readonly RatingBlock[];
  spans: RowSpan[];
  /**
   * Solutions alternate between these. A solver that starts from the previous solution has two, so that a task which is
   * run again starts from the same.
   */
  factors: Slice<'f32'>[];
  biases: Slice<'f32'> | undefined;
  /** Only for implicit feedback. */
  gram: Gram | undefined;
}

interface Problem {
  rank: number;
  maxIter: number;
  objective: Objective;
  solver: SolverName;
  start: StartSettings;
  ratingCount: number;
  mean: number;
  users: Side;
  items: Side;
  /** Gets each iteration's loss. */
  losses: Slice<'f64'>;
}

interface Progress {
  /** The half-iterations that have ended. Items are solved after an even number of them. */
  halves: number;
  itemPenalty: number;
}

type Phase = 'start' | 'sumGram' | 'mergeGram' | 'solveItems' | 'solveUsers';

/** A side's factors once it has been solved this many times. */
export function factorsAfter({ factors }: Side, solves: number): Slice<'f32'> {
  return factors[solves % factors.length];
}

/** The side that the coming half-iteration does not solve, with its factors. */
function fixedSide({ users, items }: Problem, { halves }: Progress): [Side, Slice<'f32'>] {
  const side = halves % 2 === 0 ? users : items;
  return [side, factorsAfter(side, Math.ceil(halves / 2))];
}

/** Gives the objective of its rows, and the penalty's part of that. */
function solveSpan(task: TaskContext, problem: Problem, progress: Progress, side: Side): [number, number] {
  const { rank, mean } = problem;
  const span = side.spans[task.partition];
  const block = side.blocks[span.block];
  const [fixed, factors] = fixedSide(problem, progress);
  const other = { rank, factors, gram: fixed.gram?.matrix, biases: fixed.biases };
  const solver = new RowSolver(task, problem.objective, other, {
    solver: problem.solver,
    maxRowLength: block.maxRowLength,
  });
  const solves = progress.halves >> 1;
  const [previous, next] = [factorsAfter(side, solves).offset, factorsAfter(side, solves + 1).offset];
  const offsets = task.heap.view(block.offsets);
  const biases = side.biases && task.heap.view(side.biases);
  const rowBytes = strideOf(rank) * FLOAT_BYTES;
  const canQueue = problem.solver === 'cholesky' && !problem.objective.nonnegative && rank <= MAX_QUEUED_RANK;
  const queue = canQueue ? new RowQueue(task, rank) : undefined;
  const placeOf = (row: number): number => (block.firstRow + row) * rowBytes;
  const biasOf = (row: number): number => (biases ? mean + biases[block.firstRow + row] : 0);
  let objective = 0;
  let penalty = 0;

  function solveTogether(first: number): boolean {
    if (!queue || first + QUEUED_ROWS > span.end) return false;
    for (let row = first; row < first + QUEUED_ROWS; row++) {
      solver.describe(block, offsets[row], offsets[row + 1], biasOf(row));
      queue.put(row - first);
    }
    if (!queue.solve(next + placeOf(first))) return false;
    for (let place = 0; place < QUEUED_ROWS; place++) {
      objective += queue.objectiveOf(place);
      penalty += queue.penaltyOf(place);
    }
    return true;
  }

  for (let first = span.start; first < span.end; first += QUEUED_ROWS) {
    task.checkCancelled();
    if (solveTogether(first)) continue;
    for (let row = first; row < Math.min(first + QUEUED_ROWS, span.end); row++) {
      const x = next + placeOf(row);
      objective += solver.solve(block, offsets[row], offsets[row + 1], biasOf(row), x, previous + placeOf(row));
      penalty += solver.penaltyAt(x);
    }
  }
  task.rows = offsets[span.end] - offsets[span.start];
  return [objective, penalty];
}

function solveStep({ users, items }: Problem, { halves }: Progress): LoopStep<Phase> {
  return halves % 2 === 0
    ? { phase: 'solveItems', tasks: items.spans.length }
    : { phase: 'solveUsers', tasks: users.spans.length };
}

/** It ends early if a loss is not finite. */
export const alsLoop = defineLoop<Problem, Progress, Phase>('als', {
  phases: {
    start: (task, { start, rank, users }) => drawStartingFactors(task, start, rank, factorsAfter(users, 0)),
    sumGram(task, problem, progress) {
      const [{ gram }, factors] = fixedSide(problem, progress);
      sumGramPart(task, gram!, factors);
    },
    mergeGram: (task, problem, progress) => mergeGramParts(task, fixedSide(problem, progress)[0].gram!),
    solveItems: (task, problem, progress) => solveSpan(task, problem, progress, problem.items),
    solveUsers: (task, problem, progress) => solveSpan(task, problem, progress, problem.users),
  },

  next(turn, problem, progress) {
    const { finished } = turn;
    if (!finished) return { phase: 'start', tasks: problem.start.numBlocks };
    if (finished === 'sumGram') return { phase: 'mergeGram', tasks: 1 };
    if (finished === 'mergeGram') return solveStep(problem, progress);
    if (finished !== 'start') progress.halves++;
    if (finished === 'solveItems') progress.itemPenalty = turn.total(1);
    if (finished === 'solveUsers') {
      const iteration = progress.halves / 2;
      const loss = (turn.total(0) + progress.itemPenalty) / problem.ratingCount;
      // If this is run again, it writes the same.
      turn.heap.view(problem.losses)[iteration - 1] = loss;
      if (!Number.isFinite(loss)) return undefined;
      const rmse = Math.sqrt(Math.max(0, turn.total(0) - turn.total(1)) / problem.ratingCount);
      turn.reportIteration(iteration, problem.objective.feedback === 'explicit' ? { loss, rmse } : { loss });
    }
    if (progress.halves === 2 * problem.maxIter) return undefined;
    const [{ gram }] = fixedSide(problem, progress);
    return gram ? { phase: 'sumGram', tasks: gram.ranges.length } : solveStep(problem, progress);
  },
});
