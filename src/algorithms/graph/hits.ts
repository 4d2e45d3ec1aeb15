/**
 * Scores each vertex as a hub, which points at good authorities, and as an authority, which good hubs point at.
 *
 *   authority[v] = sum of hub[u] over arcs u → v;  hub[u] = sum of authority[v] over arcs u → v
 *
 * Hubs start equal. Each score is scaled to sum to 1, or is 0 everywhere if there is no edge. Parallel edges and loops
 * each count. A round takes O(vertices + edges). Method: Kleinberg, 1999.
 */
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import { arcsOf, type Arcs } from '../../engine/graph/edges/arcs.ts';
import { edgeSummer, mergePartials, sumOutWeights, type PartialSums } from '../../engine/graph/edges/sums.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';

interface HitsSettings {
  tol: number;
  maxIter: number;
  weight?: string;
  as: [hub: string, authority: string];
}

interface Sums {
  ranges: VertexRanges;
  sums: Slice<'f64'>;
}

const mergeSums = defineTask(
  'hits.merge',
  (task, { ranges, sums, partials }: Sums & { partials: PartialSums[] }): number => {
    const [start, end] = boundsOf(ranges, task.partition);
    const totals = task.heap.view(sums);
    mergePartials(task.heap, partials, { ranges, range: task.partition }, sums);
    let total = 0;
    for (let v = start; v < end; v++) total += totals[v];
    task.rows = end - start;
    return total;
  },
);

const scaleSums = defineTask(
  'hits.scale',
  (task, input: Sums & { total: number; previous: Slice<'f64'>; next: Slice<'f64'> }): number => {
    const [start, end] = boundsOf(input.ranges, task.partition);
    const [sums, previous, next] = [input.sums, input.previous, input.next].map((slice) => task.heap.view(slice));
    let change = 0;
    for (let v = start; v < end; v++) {
      next[v] = input.total > 0 ? sums[v] / input.total : 0;
      change += Math.abs(next[v] - previous[v]);
    }
    task.rows = end - start;
    return change;
  },
);

async function iterate(
  procedure: Procedure,
  {
    ranges,
    forward,
    backward,
    tol,
    maxIter,
  }: { ranges: VertexRanges; forward: Arcs; backward: Arcs; tol: number; maxIter: number },
): Promise<Batch & { change: number }> {
  const zeros = (): Promise<Slice<'f64'>> => procedure.zeros('f64', ranges.vertexCount);
  const scores = { hub: await zeros(), authority: await zeros(), spare: await zeros() };
  const sums = procedure.allocate('f64', ranges.vertexCount);
  const partitions = ranges.count;

  async function update(score: 'hub' | 'authority', partials: PartialSums[]): Promise<number> {
    const name = `HITS: ${score}`;
    const shared = { ranges, sums, partials };
    const total = sumOf(await procedure.stage({ name: `${name} sums`, task: mergeSums, shared, partitions }));
    const scaling = { ranges, sums, total, previous: scores[score], next: scores.spare };
    [scores[score], scores.spare] = [scaling.next, scaling.previous];
    return sumOf(await procedure.stage({ name: `${name} scores`, task: scaleSums, shared: scaling, partitions }));
  }

  const [toAuthorities, toHubs] = [await edgeSummer(procedure, forward), await edgeSummer(procedure, backward)];
  let change = Infinity;
  for (let round = 1; round <= maxIter && change > tol; round++) {
    if (round > 1) await toAuthorities.sum('HITS: send to authorities', scores.hub);
    // From equal hubs, an authority gets the weight of its incoming arcs.
    change = await update('authority', round > 1 ? toAuthorities.partials : await sumOutWeights(procedure, backward));
    await toHubs.sum('HITS: send to hubs', scores.authority);
    change += await update('hub', toHubs.partials);
    procedure.reportIteration(round, { change });
  }
  return { rows: ranges.vertexCount, columns: [plain(scores.hub), plain(scores.authority)], change };
}

export const hits = defineGraphOperator('hits', async (job, graph, { tol, maxIter, weight, as }: HitsSettings) => {
  const { structure } = graph;
  const weights = edgeWeights(job, graph, weight);
  const [forward, backward] = [arcsOf(structure, 'out', weights), arcsOf(structure, 'in', weights)];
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
