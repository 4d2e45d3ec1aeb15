/**
 * Scores each vertex as a hub, which points at good authorities, and as an authority, which good hubs point at.
 *
 *   authority[v] = sum of hub[u] over arcs u → v;  hub[u] = sum of authority[v] over arcs u → v
 *
 * Hubs start equal. Each score is scaled to sum to 1, or is 0 everywhere if there is no edge. Parallel edges and loops
 * each count. A round takes O(vertices + edges). Method: Kleinberg, 1999.
 */
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop, type LoopStep } from '../../engine/core/executor/loop.ts';
import { addressesOf, subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import { arcsOf, type Arcs } from '../../engine/graph/edges/arcs.ts';
import { allocateValues, prepareSums, receiveSums, sendValues, type EdgeSums } from '../../engine/graph/edges/sums.ts';
import { checkWeightSum, edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { spanOf } from '../../engine/graph/partitions/spans.ts';
import type { VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';
import { kernelsOf } from './kernels.ts';

interface HitsSettings {
  tol: number;
  maxIter: number;
  weight?: string;
  as: [hub: string, authority: string];
}

type Limits = Pick<HitsSettings, 'tol' | 'maxIter'>;

/** The authorities or the hubs. */
interface Side {
  /** Along the arcs that bring this side the other's scores. */
  sums: EdgeSums;
  /** Those of even and of odd rounds. */
  scores: Slice<'f64'>[];
}

interface Scoring extends Limits {
  sides: [authorities: Side, hubs: Side];
  /** What has arrived at each vertex, before it is scaled. */
  arrived: Slice<'f64'>;
}

const [AUTHORITIES, HUBS] = [0, 1];
const FIRST_STATE = { round: 1, side: AUTHORITIES, total: 0, change: 0 };

const STAGES = {
  start: { name: 'HITS: start' },
  send: { name: 'HITS: send' },
  merge: { name: 'HITS: add up' },
  scale: { name: 'HITS: scale' },
};

type Phase = keyof typeof STAGES;

/** What the other side last scored. The equal hubs are kept where the first round's will go. */
function sentScores({ sides }: Scoring, { round, side }: typeof FIRST_STATE): Slice<'f64'> {
  if (side === HUBS) return sides[AUTHORITIES].scores[round % 2];
  return sides[HUBS].scores[round > 1 ? 1 - (round % 2) : 1];
}

const hitsLoop = defineLoop<Scoring, typeof FIRST_STATE, Phase>('hits', {
  phases: {
    start(task, scoring, state) {
      const { sides } = scoring;
      const [start, end] = spanOf(sides[AUTHORITIES].sums, task.partition);
      for (const { scores } of sides) task.heap.clear(subslice(scores[0], start, end));
      task.heap.view(sentScores(scoring, state)).fill(1, start, end);
      task.rows = end - start;
    },
    send: (task, scoring, state) => sendValues(task, scoring.sides[state.side].sums, sentScores(scoring, state)),
    merge(task, scoring, state) {
      const { arrived } = scoring;
      const { sums } = scoring.sides[state.side];
      const [start, end] = spanOf(sums, task.partition);
      receiveSums(task, sums, sentScores(scoring, state), arrived);
      task.rows ||= end - start;
      return [kernelsOf(task.heap).totalScore(start, end, arrived.offset)];
    },
    scale(task, { sides, arrived }, { round, side, total }) {
      checkWeightSum(total, 'In hits, the weighted scores');
      const { sums, scores } = sides[side];
      const [start, end] = spanOf(sums, task.partition);
      const arrays = addressesOf(arrived, scores[1 - (round % 2)], scores[round % 2]);
      task.rows = end - start;
      return [kernelsOf(task.heap).scaleScores(start, end, total || 1, ...arrays)];
    },
  },
  next(turn, { sides, tol, maxIter }, state) {
    const overSpans = (phase: Phase): LoopStep<Phase> => ({ phase, tasks: sides[state.side].sums.bounds.length - 1 });
    switch (turn.finished) {
      case undefined:
        return overSpans('start');
      case 'start':
        break;
      case 'send':
        return overSpans('merge');
      case 'merge':
        state.total = turn.total(0);
        return overSpans('scale');
      case 'scale':
        state.change += turn.total(0);
        if (state.side === HUBS) {
          turn.reportIteration(state.round, { change: state.change });
          if (state.round >= maxIter || !(state.change > tol)) return undefined;
          Object.assign(state, { round: state.round + 1, change: 0 });
        }
        state.side = 1 - state.side;
    }
    const { sendTasks } = sides[state.side].sums;
    return sendTasks > 0 ? { phase: 'send', tasks: sendTasks } : overSpans('merge');
  },
});

/** `backward` is absent if it would be the same as `forward`. */
async function iterate(
  procedure: Procedure,
  { ranges, forward, backward, ...limits }: Limits & { ranges: VertexRanges; forward: Arcs; backward?: Arcs },
): Promise<Batch & { change: number }> {
  // These are the largest arrays, so they come before the bundles divide the free addresses.
  const [arrived, ...scores] = Array.from({ length: 5 }, () => allocateValues(procedure, ranges));
  const toAuthorities = await prepareSums(procedure, ranges, forward);
  const toHubs = backward ? await prepareSums(procedure, ranges, backward) : toAuthorities;
  const [authorities, hubs] = [toAuthorities, toHubs].map((sums) => ({ sums, scores: scores.splice(0, 2) }));
  const { round, change } = await procedure.loop({
    loop: hitsLoop,
    shared: { ...limits, sides: [authorities, hubs], arrived },
    state: FIRST_STATE,
    stages: STAGES,
    maxTasks: Math.max(...[toAuthorities, toHubs].flatMap(({ bounds, sendTasks }) => [bounds.length - 1, sendTasks])),
  });
  const columns = [hubs, authorities].map(({ scores }) => plain(subslice(scores[round % 2], 0, ranges.vertexCount)));
  return { rows: ranges.vertexCount, columns, change };
}

export const hits = defineGraphOperator('hits', async (job, graph, { tol, maxIter, weight, as }: HitsSettings) => {
  const { structure } = graph;
  const weights = edgeWeights(job, graph, weight);
  const forward = arcsOf(structure, 'out', weights);
  const backward = structure.directed ? arcsOf(structure, 'in', weights) : undefined;
  const scores = job.procedure('HITS', iterate, { ranges: structure.vertices.ranges, forward, backward, tol, maxIter });
  const { change } = await job.summarize(scores);
  if (change > tol) {
    job.notify(
      `hits stopped at maxIter = ${maxIter}, when the scores still changed by ${change.toPrecision(2)} in a round. ` +
        `Raise maxIter to reach tol = ${tol}.`,
    );
  }
  return withVertexBatch(
    graph,
    scores,
    as.map((name) => ({ name, type: DOUBLE })),
  );
});
