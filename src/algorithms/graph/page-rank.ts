/**
 * Ranks each vertex by the share of time that a random walker spends there. Ranks sum to 1.
 *
 *   next[v] = (1 - d + d * sinkRank) * reset[v] + d * (sum of rank[u] * weight / outWeight[u] over arcs u → v)
 *
 * `d` is 1 - `resetProbability`. `sinkRank` is the rank held by vertices with no way out. `reset` is even over the
 * vertices, or all on `sourceId`, and is also where the ranks start. Parallel edges and loops each count.
 * Each round shrinks the total error by `d` at least, so the error is at most `d / (1 - d)` times the last change.
 * A round is two stages and takes O(vertices + edges). Method: Brin and Page, 1998.
 */
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { arcsOf, type Arcs } from '../../engine/graph/edges/arcs.ts';
import { edgeSummer, mergePartials, sumOutWeights, type PartialSums } from '../../engine/graph/edges/sums.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { findVertices } from '../../engine/graph/operators/find-vertices.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';
import { kernelsOf } from './kernels.ts';

export interface PageRankSettings {
  resetProbability: number;
  /** Absent when exactly `maxIter` rounds are to run. */
  tol?: number;
  maxIter: number;
  sourceId?: Id;
  weight?: string;
  as: string;
}

interface PageRankInput {
  ranges: VertexRanges;
  arcs: Arcs;
  damping: number;
  tol: number | undefined;
  maxIter: number;
  /** The one vertex that a reset leads to, or -1. */
  source: number;
}

interface Round {
  ranges: VertexRanges;
  partials: PartialSums[];
  source: number;
  outWeights: Slice<'f64'>;
  ranks: Slice<'f64'>;
  /** Each vertex's rank divided by its out-weight. */
  shares: Slice<'f64'>;
  /** Absent before the first round, when `partials` are the out-weights. */
  previous: Slice<'f64'> | undefined;
  damping: number;
  resetRank: number;
}

const updateRanks = defineTask('pageRank.update', (task, round: Round): { change: number; sinkRank: number } => {
  const { heap, partition: range } = task;
  const { ranges, source, damping, resetRank, ranks, previous, outWeights, shares } = round;
  const [start, end] = boundsOf(ranges, range);
  if (!previous) heap.clear(subslice(ranks, start, end));
  mergePartials(heap, round.partials, { ranges, range }, previous ? ranks : outWeights);

  const evenReset = source < 0 ? resetRank / ranges.vertexCount : 0;
  const totals = task.allocate('f64', 2);
  const arrays = addressesOf(ranks, previous ?? ranks, outWeights, shares, totals);
  kernelsOf(heap).updateRankRange(start, end, damping, evenReset, source, resetRank, ...arrays);
  task.rows = end - start;
  const [change, sinkRank] = heap.view(totals);
  return { change, sinkRank };
});

async function iterate(procedure: Procedure, settings: PageRankInput): Promise<Batch & { error: number }> {
  const { ranges, arcs, damping, tol, maxIter, source } = settings;
  const allocate = (): Slice<'f64'> => procedure.allocate('f64', ranges.vertexCount);
  const constants = { ranges, source, damping, outWeights: allocate(), shares: allocate() };
  let [ranks, spare] = [allocate(), allocate()];

  async function update(name: string, round: Pick<Round, 'partials' | 'previous' | 'resetRank'>): Promise<number[]> {
    const shared = { ...constants, ...round, ranks };
    const totals = await procedure.stage({ name, task: updateRanks, shared, partitions: ranges.count });
    return [sumOf(totals.map(({ change }) => change)), sumOf(totals.map(({ sinkRank }) => sinkRank))];
  }

  const outWeights = await sumOutWeights(procedure, arcs);
  let [change, sinkRank] = await update('PageRank: start', { partials: outWeights, previous: undefined, resetRank: 1 });
  procedure.free(outWeights.map(({ sums }) => sums));
  const summer = await edgeSummer(procedure, arcs);
  // Two distributions differ by at most 2. This bound shrinks each round, so a run ends even if `tol` is below
  // rounding.
  let error = 2;
  for (let round = 1; round <= maxIter && (tol === undefined || error > tol); round++) {
    await summer.sum('PageRank: send', constants.shares);
    [ranks, spare] = [spare, ranks];
    const next = { partials: summer.partials, previous: spare, resetRank: 1 - damping + damping * sinkRank };
    [change, sinkRank] = await update('PageRank: update', next);
    if (damping < 1) error = damping * Math.min(error, change / (1 - damping));
    procedure.reportIteration(round, { change });
  }
  return { rows: ranges.vertexCount, columns: [plain(ranks)], error };
}

export const pageRank = defineGraphOperator('pageRank', async (job, graph, settings: PageRankSettings) => {
  const { resetProbability, tol, maxIter, sourceId, weight } = settings;
  const arcs = arcsOf(graph.structure, 'out', edgeWeights(job, graph, weight));
  const [source] = sourceId === undefined ? [-1] : await findVertices(job, graph, [sourceId], 'The sourceId');
  const { ranges } = graph.structure.vertices;
  const ranks = job.procedure('PageRank', iterate, {
    ranges,
    arcs,
    damping: 1 - resetProbability,
    tol,
    maxIter,
    source,
  });
  if (tol !== undefined && maxIter < Infinity) {
    const { error } = await job.summarize(ranks);
    if (error > tol) {
      job.notify(
        `pageRank stopped at maxIter = ${maxIter}, when its total error could still be ${error.toPrecision(2)}. ` +
          `Raise maxIter or leave it out to reach tol = ${tol}.`,
      );
    }
  }
  return withVertexBatch(graph, ranks, [{ name: settings.as, type: DOUBLE }]);
});
