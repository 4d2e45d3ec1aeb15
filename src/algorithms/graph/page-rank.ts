/**
 * Ranks each vertex by the share of time that a random walker spends there. Ranks sum to 1.
 *
 *   next[v] = (1 - d + d * sinkRank) * reset[v] + d * (sum of rank[u] * weight / outWeight[u] over arcs u → v)
 *
 * `d` is 1 - `resetProbability`. `sinkRank` is the rank held by vertices with no way out. `reset` is even over the
 * vertices, or all on `sourceId`, and is also where the ranks start. Parallel edges and loops each count.
 * Each round shrinks the total error by `d` at least, so the error is at most `d / (1 - d)` times the last change.
 * A round takes O(vertices + edges). Method: Brin and Page, 1998.
 *
 * With no `maxIter`, slow rounds are extrapolated every so often. That bound holds wherever a round starts from, and the
 * last step is always a round. With `maxIter` the ranks are exactly those of the recurrence, as other systems give them.
 */
import type { Procedure } from '../../engine/core/driver/job.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { arcsOf, type Arcs } from '../../engine/graph/edges/arcs.ts';
import { allocateValues, startPreparingSums } from '../../engine/graph/edges/sums.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { findVertices } from '../../engine/graph/operators/find-vertices.ts';
import type { VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';
import { PRODUCTS_PER_SPAN, ROUNDS_SEEN } from './page-rank-extrapolation.ts';
import { FIRST_STATE, iterateAt, pageRankLoop, STAGES, type Ranking, type Walk } from './page-rank-loop.ts';

export interface PageRankSettings {
  resetProbability: number;
  /** Absent when exactly `maxIter` rounds are to run. */
  tol?: number;
  maxIter: number;
  sourceId?: Id;
  weight?: string;
  as: string;
}

async function iterate(
  procedure: Procedure,
  { ranges, arcs, ...walk }: Walk & { ranges: VertexRanges; arcs: Arcs },
): Promise<Batch & { error: number }> {
  const allocate = (): Slice<'f64'> => procedure.allocate('f64', ranges.vertexCount);
  const extrapolates = walk.maxIter === Infinity;
  // These are the largest arrays, so they come before the bundles divide the free addresses.
  const inverseWeights = allocate();
  const iterates = Array.from({ length: 2 + (extrapolates ? ROUNDS_SEEN : 0) }, allocate);
  const shares = [allocateValues(procedure, ranges)];
  const sums = await startPreparingSums(procedure, ranges, arcs);
  // Without a stage to send them, shares are read while the next are written.
  if (sums.sendTasks === 0) shares.push(allocateValues(procedure, ranges));
  const spans = sums.bounds.length - 1;
  const ranking: Ranking = {
    ...walk,
    sums,
    inverseWeights,
    shares,
    iterates,
    products: extrapolates ? procedure.allocate('f64', spans * PRODUCTS_PER_SPAN) : undefined,
  };
  const state = await procedure.loop({
    loop: pageRankLoop,
    shared: ranking,
    state: FIRST_STATE,
    stages: STAGES,
    maxTasks: Math.max(spans, sums.sendTasks, sums.weighTasks),
  });
  return { rows: ranges.vertexCount, columns: [plain(iterateAt(ranking, state))], error: state.error };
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
