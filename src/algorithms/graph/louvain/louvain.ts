/**
 * Finds communities of high modularity, each labelled with its least id.
 *
 *   modularity = sum over communities of (weight inside / m - resolution * (strength / 2m)²)
 *
 * `m` is the weight of all edges, whose direction is ignored. Vertices move to the best neighbouring community, each
 * community becomes a vertex, and so on until none moves. On the way back down, each level's vertices may move once
 * more. Every move depends on the last, so a level is one task; it takes about O(edges).
 * Method: Blondel and others, 2008, with the queue of Ozaki and others, 2016, and the refinement of Rotta and Noack, 2011.
 */
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../../engine/core/driver/job.ts';
import { defineGraphOperator } from '../../../engine/graph/operator.ts';
import { adjacencyOf, endsPerLoopEntry, type Adjacency } from '../../../engine/graph/partitions/adjacency.ts';
import { edgeWeights } from '../../../engine/graph/partitions/weights.ts';
import { withGroups } from '../labels.ts';
import { firstLevel, mergeCommunities, type Communities, type Level } from './level.ts';
import { moveVertices, type Moving } from './move-vertices.ts';

export interface LouvainSettings {
  weight?: string;
  resolution: number;
  seed: number;
  as: string;
}

async function findCommunities(
  procedure: Procedure,
  input: { adjacency: Block<Adjacency>; endsPerLoop: number; resolution: number; seed: number },
): Promise<Communities> {
  const { adjacency, endsPerLoop, resolution, seed } = input;
  let passes = 0;

  async function move(level: Level, start?: Moving['start']): Promise<Communities> {
    const name = `Louvain: ${start ? 'refine' : 'move'}`;
    const shared = { level, resolution, seed, start };
    const [communities] = await procedure.stage({ name, task: moveVertices, shared, partitions: 1 });
    procedure.reportIteration(++passes, { communities: communities.count });
    return communities;
  }

  async function cluster(level: Level): Promise<Communities> {
    const own = await move(level);
    if (own.count === own.labels.length) return own;
    const shared = { level, communities: own };
    const [merged] = await procedure.stage({ name: 'Louvain: merge', task: mergeCommunities, shared, partitions: 1 });
    const above = await cluster(merged);
    procedure.free(merged);
    return move(level, { own, above });
  }

  const shared = { adjacency, endsPerLoop };
  const [level] = await procedure.stage({ name: 'Louvain: start', task: firstLevel, shared, partitions: 1 });
  return cluster(level);
}

export const louvain = defineGraphOperator(
  'louvain',
  (job, graph, { weight, resolution, seed, as }: LouvainSettings) => {
    const adjacency = adjacencyOf(graph.structure, 'either', edgeWeights(job, graph, weight));
    const input = { adjacency, endsPerLoop: endsPerLoopEntry(graph.structure), resolution, seed };
    return withGroups(job, graph, job.procedure('Louvain', findCommunities, input), { as, byLeast: true });
  },
);
