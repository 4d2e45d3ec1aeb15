// Seeded graph generators. Each task draws its edges from a stream that depends only on the seed and its partition.
import { mix32 } from '../../core/common/murmur.ts';
import { seededRandom, seededState } from '../../core/common/random.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { plain } from '../../data/columns/build.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { defaultPartitionCount, evenRanges, type Range } from '../../data/columns/partitioning.ts';
import { allocateArray, GrowingArray } from '../../data/columns/scratch.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { buildGraph } from './build.ts';
import { drawRmatEdges } from './rmat.ts';
import { checkGraphFits } from './size-limit.ts';

/** Two ids of four bytes. */
const EDGE_BYTES = 8;

export type Model = { directed: boolean } & (
  | { kind: 'rmat'; scale: number; edgeFactor: number; seed: number }
  | { kind: 'gnp'; vertices: number; probability: number; seed: number }
  | { kind: 'preferentialAttachment'; vertices: number; edgesPerVertex: number; seed: number }
  | { kind: 'grid'; rows: number; columns: number }
);

type AddEdge = (source: number, target: number) => void;

type Ends = [sources: Slice<'i32'>, targets: Slice<'i32'>];

interface GeneratorSize {
  vertices: number;
  /** The exact or expected number of edges. */
  edges: number;
  /** The units of work. They are independent, so they can be divided among tasks. */
  steps: number;
}

interface EdgeGenerator extends GeneratorSize {
  drawRange(task: TaskContext, steps: Range): Ends;
}

/** A generator whose steps each add any number of edges. */
function stepByStep(
  { seed = 0, ...size }: GeneratorSize & { seed?: number },
  draw: (step: number, random: () => number, add: AddEdge) => void,
): EdgeGenerator {
  function drawRange(task: TaskContext, { start, end }: Range): Ends {
    const random = seededRandom(seed, task.partition);
    const expected = Math.ceil((size.edges * (end - start)) / Math.max(1, size.steps));
    const [sources, targets] = [new GrowingArray(task, 'i32', expected), new GrowingArray(task, 'i32', expected)];
    let rows = 0;
    function add(source: number, target: number): void {
      if ((rows & 0x3fff) === 0) task.checkCancelled();
      sources.reserve(rows + 1)[rows] = source;
      targets.reserve(rows + 1)[rows++] = target;
    }
    for (let step = start; step < end; step++) draw(step, random, add);
    return [subslice(sources.slice, 0, rows), subslice(targets.slice, 0, rows)];
  }
  return { ...size, drawRange };
}

const EDGES_BETWEEN_CHECKS = 2 ** 15;

function rmat({ scale, edgeFactor, seed }: Model & { kind: 'rmat' }): EdgeGenerator {
  function drawRange(task: TaskContext, { start, end }: Range): Ends {
    const state = seededState(seed, task.partition);
    const ends: Ends = [task.allocate('i32', end - start), task.allocate('i32', end - start)];
    for (let first = 0; first < end - start; first += EDGES_BETWEEN_CHECKS) {
      task.checkCancelled();
      const [sources, targets] = ends.map((ids) => task.heap.view(ids).subarray(first, first + EDGES_BETWEEN_CHECKS));
      drawRmatEdges(state, scale, sources, targets);
    }
    return ends;
  }
  const edges = edgeFactor * 2 ** scale;
  return { vertices: 2 ** scale, edges, steps: edges, drawRange };
}

/** Jumps over the pairs that get no edge, so it takes O(vertices + edges). Method: Batagelj and Brandes, 2005. */
function gnp({ vertices, probability, directed, seed }: Model & { kind: 'gnp' }): EdgeGenerator {
  const logNoEdgeProbability = Math.log1p(-probability);
  const edges = probability * vertices * (vertices - 1) * (directed ? 1 : 0.5);
  return stepByStep({ vertices, edges, steps: probability > 0 ? vertices : 0, seed }, (source, random, add) => {
    const candidates = directed ? vertices - 1 : source;
    const gap = (): number => Math.floor(Math.log(1 - random()) / logNoEdgeProbability);
    for (let other = gap(); other < candidates; other += 1 + gap()) add(source, other < source ? other : other + 1);
  });
}

/**
 * Each vertex after the first points at earlier ones, chosen in proportion to their degree by picking a random end of
 * an earlier edge. The choice is a hash of the edge's number, so any task can recompute it. Method: Sanders and Schulz,
 * 2016.
 */
function preferentialAttachment({
  vertices,
  edgesPerVertex,
  seed,
}: Model & { kind: 'preferentialAttachment' }): EdgeGenerator {
  const salt = Math.floor(seededRandom(seed)() * 2 ** 31);
  const sourceOf = (edge: number): number => 1 + Math.floor(edge / edgesPerVertex);
  function targetOf(edge: number): number {
    const earlierEnds = 2 * (sourceOf(edge) - 1) * edgesPerVertex;
    if (earlierEnds === 0) return 0;
    const end = Math.floor(((mix32(mix32(edge) ^ salt) >>> 0) / 2 ** 32) * earlierEnds);
    return end % 2 === 0 ? sourceOf(end >> 1) : targetOf(end >> 1);
  }
  const edges = (vertices - 1) * edgesPerVertex;
  return stepByStep({ vertices, edges, steps: edges }, (edge, _random, add) => add(sourceOf(edge), targetOf(edge)));
}

function grid({ rows, columns }: Model & { kind: 'grid' }): EdgeGenerator {
  const vertices = rows * columns;
  return stepByStep({ vertices, edges: 2 * vertices - rows - columns, steps: vertices }, (v, _random, add) => {
    if ((v + 1) % columns !== 0) add(v, v + 1);
    if (v + columns < vertices) add(v, v + columns);
  });
}

function generatorOf(model: Model): EdgeGenerator {
  if (model.kind === 'rmat') return rmat(model);
  if (model.kind === 'gnp') return gnp(model);
  return model.kind === 'grid' ? grid(model) : preferentialAttachment(model);
}

const drawEdges = defineTask('graph.generate', (task, model: Model, steps: Range): Batch => {
  const ends = generatorOf(model).drawRange(task, steps);
  task.rows = ends[0].length;
  return { rows: task.rows, columns: ends.map((ids) => plain(ids)) };
});

const generateIds = defineTask('graph.generateIds', (task, _shared: undefined, { start, end }: Range): Batch => {
  const [ids, slice] = allocateArray(task, 'i32', end - start);
  for (let i = 0; i < ids.length; i++) ids[i] = start + i;
  task.rows = ids.length;
  return { rows: ids.length, columns: [plain(slice)] };
});

export const generateGraph = defineOperator('Graph.generate', (job, _inputs: [], model: Model) => {
  const { vertices, edges, steps } = generatorOf(model);
  checkGraphFits(job, { vertices, edges });
  const table = (names: string[], partitions: Table['partitions']): Table => ({
    schema: names.map((name) => ({ name, type: LONG })),
    partitions,
  });
  const edgeRanges = evenRanges(steps, defaultPartitionCount(edges));
  const idRanges = evenRanges(vertices, defaultPartitionCount(vertices));
  const drawn = job.dataset({
    name: 'Generate edges',
    task: drawEdges,
    shared: model,
    partitions: edgeRanges,
    expectedBytes: EDGE_BYTES * edges,
  });
  const ids = job.dataset({ name: 'Generate ids', task: generateIds, shared: undefined, partitions: idRanges });
  return buildGraph(job, {
    edges: table(['src', 'dst'], drawn.blocks),
    vertices: table(['id'], ids.blocks),
    directed: model.directed,
  });
});
