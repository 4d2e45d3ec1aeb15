// Chooses the part of a graph to draw. Half of it is the highest-scoring vertices. The other half is the vertices with
// the most edges to those, which keeps the picture connected.
import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { numbersOf } from '../../data/columns/read.ts';
import type { Batch } from '../../data/columns/types.ts';
import { columnAt, defineGraphOperator, type ColumnAt, type NamedColumn } from '../graph.ts';
import { statisticsOf } from '../operators/tables.ts';
import { viewEdgeEnds, type EdgePartition } from '../partitions/edge-partition.ts';
import { columnsOfView, gatherChosen, type ChosenVertices, type Roles } from './columns.ts';

/** The first `count` of the vertices below `total` in the order of `compare`, without sorting them all. */
export function topK(count: number, total: number, compare: (a: number, b: number) => number): number[] {
  let kept: number[] = [];
  let worst: number | undefined;
  for (let v = 0; v < total && count > 0; v++) {
    if (worst !== undefined && compare(v, worst) >= 0) continue;
    if (kept.push(v) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    worst = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

export const EDGES_PER_VERTEX = 10;

/** The chosen vertices, best first, and the edges between them by their positions. */
export interface Excerpt extends Batch {
  sources: number[];
  targets: number[];
}

interface Choice {
  /** For each vertex, its position among the chosen plus 1, or 0. */
  positions: Slice<'i32'>;
  /** For each vertex, the number of its edges to the highest-scoring half. */
  edgesToChosen: Slice<'i32'>;
}

const chooseVertices = defineTask(
  'graph.view.choose',
  (task, input: Choice & { score: ColumnAt<Batch>; earlier: number[]; count: number }): number[] => {
    const [positions, edgesToChosen] = [task.heap.view(input.positions), task.heap.view(input.edgesToChosen)];
    const scores = numbersOf(task.heap, columnAt(input.score));
    const earlier = new Set(input.earlier);
    // A lost attempt may have written to `positions`, so `earlier` decides. Testing `positions` first avoids most
    // lookups.
    const priorityOf = (v: number): number => (positions[v] > 0 && earlier.has(v) ? -1 : edgesToChosen[v]);
    const compare = (a: number, b: number): number =>
      priorityOf(b) - priorityOf(a) || (scores[b] || 0) - (scores[a] || 0) || a - b;
    const chosen = [...earlier, ...topK(input.count - earlier.size, scores.length, compare)];
    chosen.forEach((v, position) => (positions[v] = position + 1));
    task.rows = scores.length;
    return chosen;
  },
);

const countEdgesToChosen = defineTask('graph.view.ties', (task, choice: Choice, partition: EdgePartition): void => {
  const [positions, edgesToChosen] = [task.heap.view(choice.positions), task.heap.view(choice.edgesToChosen)];
  const [sources, targets] = viewEdgeEnds(task, partition);
  for (let edge = 0; edge < partition.edges; edge++) {
    const isFromChosen = positions[sources[edge]] > 0;
    if (isFromChosen !== positions[targets[edge]] > 0)
      Atomics.add(edgesToChosen, isFromChosen ? targets[edge] : sources[edge], 1);
  }
  task.rows = partition.edges;
});

/** A bit for each pair of chosen vertices. */
interface Links {
  count: number;
  bits: Slice<'i32'>;
}

/** Numbers the pair of positions that an edge joins. Both directions of an undirected edge have one number. */
export function linkOf(from: number, to: number, { count, directed }: { count: number; directed: boolean }): number {
  return directed || from > to ? from * count + to : to * count + from;
}

const markLinks = defineTask(
  'graph.view.links',
  (task, input: Choice & Links & { directed: boolean }, partition: EdgePartition): void => {
    const [positions, bits] = [task.heap.view(input.positions), task.heap.view(input.bits)];
    const [sources, targets] = viewEdgeEnds(task, partition);
    for (let edge = 0; edge < partition.edges; edge++) {
      const from = positions[sources[edge]] - 1;
      const to = positions[targets[edge]] - 1;
      if (from < 0 || to < 0) continue;
      const pair = linkOf(from, to, input);
      Atomics.or(bits, pair >> 5, 1 << pair);
    }
    task.rows = partition.edges;
  },
);

/**
 * Limits the links by giving each vertex an equal number, those to the best-ranked vertices. A link's reverse is kept
 * with it, so that a two-way connection is never drawn as one-way.
 */
function limitLinks(bits: Int32Array, count: number, maxLinks: number): Pick<Excerpt, 'sources' | 'targets'> {
  const nextTarget = new Int32Array(count);
  const links = { sources: [] as number[], targets: [] as number[] };
  const taken = new Set<number>();
  function take(from: number, to: number): boolean {
    const pair = from * count + to;
    if ((bits[pair >> 5] & (1 << pair)) === 0 || taken.has(pair)) return false;
    taken.add(pair);
    links.sources.push(from);
    links.targets.push(to);
    return true;
  }
  for (let before = -1; links.sources.length > before;) {
    before = links.sources.length;
    for (let from = 0; from < count && links.sources.length < maxLinks; from++) {
      while (nextTarget[from] < count) {
        const to = nextTarget[from]++;
        if (!take(from, to)) continue;
        take(to, from);
        break;
      }
    }
  }
  return links;
}

/** Also sets the bit in `drawn` of each link that it keeps. */
const collectExcerpt = defineTask(
  'graph.view.collect',
  (task, input: Links & ChosenVertices & { limit: number; drawn: Slice<'i32'> }): Excerpt => {
    const links = limitLinks(task.heap.view(input.bits), input.count, input.limit * EDGES_PER_VERTEX);
    const drawn = task.heap.view(input.drawn);
    links.sources.forEach((from, i) => {
      const pair = from * input.count + links.targets[i];
      drawn[pair >> 5] |= 1 << pair;
    });
    return { ...gatherChosen(task, input), ...links };
  },
);

/** What became of the edges between the chosen vertices. Parallel edges each count. */
export interface EdgeCounts {
  drawn: number;
  /** Left out to keep within the limit. */
  thinned: number;
  loops: number;
}

const countEdges = defineTask(
  'graph.view.countEdges',
  (task, input: Choice & Links & { directed: boolean }, partition: EdgePartition): EdgeCounts => {
    const [positions, bits] = [task.heap.view(input.positions), task.heap.view(input.bits)];
    const [sources, targets] = viewEdgeEnds(task, partition);
    const counts = { drawn: 0, thinned: 0, loops: 0 };
    for (let edge = 0; edge < partition.edges; edge++) {
      const from = positions[sources[edge]] - 1;
      const to = positions[targets[edge]] - 1;
      if (from < 0 || to < 0) continue;
      const pair = linkOf(from, to, input);
      if (from === to) counts.loops++;
      else if (bits[pair >> 5] & (1 << pair)) counts.drawn++;
      else counts.thinned++;
    }
    task.rows = partition.edges;
    return counts;
  },
);

export interface Candidates {
  partitions: readonly Block<EdgePartition>[];
  vertexCount: number;
  limit: number;
  score: NamedColumn;
}

export async function chooseExcerpt(procedure: Procedure, input: Candidates): Promise<Choice & { chosen: number[] }> {
  const { partitions, vertexCount, limit, score } = input;
  const choice = {
    positions: await procedure.zeros('i32', vertexCount),
    edgesToChosen: await procedure.zeros('i32', vertexCount),
  };
  async function choose(earlier: number[], count: number): Promise<number[]> {
    const shared = { ...choice, score, earlier, count };
    return (await procedure.stage({ name: 'Choose vertices to draw', task: chooseVertices, shared, partitions: 1 }))[0];
  }
  if (vertexCount <= limit) return { ...choice, chosen: await choose([], vertexCount) };
  const top = await choose([], Math.ceil(limit / 2));
  const name = 'Find their neighbours';
  await procedure.stage({ name, task: countEdgesToChosen, shared: choice, partitions, repeatable: false });
  return { ...choice, chosen: await choose(top, limit) };
}

async function takeExcerpt(
  procedure: Procedure,
  input: Candidates & { directed: boolean; columns: NamedColumn[] },
): Promise<Excerpt & EdgeCounts> {
  const { partitions, directed, limit, columns } = input;
  const { chosen, ...choice } = await chooseExcerpt(procedure, input);
  const links = { count: chosen.length, bits: await procedure.zeros('i32', Math.ceil(chosen.length ** 2 / 32)) };
  await procedure.stage({
    name: 'Find edges to draw',
    task: markLinks,
    shared: { ...choice, ...links, directed },
    partitions,
  });
  const drawn = await procedure.zeros('i32', links.bits.length);
  const shared = { ...links, chosen, columns, limit, drawn };
  const [excerpt] = await procedure.stage({ name: 'Collect the view', task: collectExcerpt, shared, partitions: 1 });
  const counts = await procedure.stage({
    name: 'Count the drawn edges',
    task: countEdges,
    shared: { ...choice, ...links, bits: drawn, directed },
    partitions,
  });
  const total = (kind: keyof EdgeCounts): number => sumOf(counts.map((part) => part[kind]));
  return { ...excerpt, drawn: total('drawn'), thinned: total('thinned'), loops: total('loops') };
}

export const graphExcerpt = defineGraphOperator(
  'graph.view',
  async (job, graph, { roles, limit }: { roles: Roles; limit: number }) => {
    const { partitions, vertices, directed } = graph.structure;
    const { columns, score, positions } = columnsOfView(job, graph, roles);
    const input = { partitions, vertexCount: vertices.ranges.vertexCount, directed, limit, score, columns };
    const excerpt = job.procedure('View', takeExcerpt, input);
    const fields = columns.map(({ name, type, isGroup = false }) => ({ name, type, isGroup }));
    return { excerpt, fields, positions, facts: await statisticsOf(job, graph) };
  },
);
