// Seeded graph generators. Each task draws its edges from a stream that depends only on the seed and its partition.
import { KindlingError } from '../../core/common/errors.ts';
import { formatCount } from '../../core/common/format.ts';
import { mix32 } from '../../core/common/murmur.ts';
import { seededRandom } from '../../core/common/random.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask } from '../../core/executor/task.ts';
import { subslice } from '../../core/memory/slice.ts';
import { plain } from '../../data/columns/build.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { defaultPartitionCount, evenRanges, type Range } from '../../data/columns/partitioning.ts';
import { allocateArray, GrowingArray } from '../../data/columns/scratch.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { buildGraph } from './build.ts';

const MAX_GENERATED_ELEMENTS = 150_000_000;

export type Model = { directed: boolean } & (
  | { kind: 'rmat'; scale: number; edgeFactor: number; seed: number }
  | { kind: 'gnp'; vertices: number; probability: number; seed: number }
  | { kind: 'preferentialAttachment'; vertices: number; edgesPerVertex: number; seed: number }
  | { kind: 'grid'; rows: number; columns: number }
);

type AddEdge = (source: number, target: number) => void;

interface EdgeGenerator {
  vertices: number;
  /** The exact or expected number of edges. */
  edges: number;
  /** The number of calls of `draw`. They are independent, so they can be divided among tasks. */
  steps: number;
  draw(step: number, random: () => number, add: AddEdge): void;
}

/** Graph500's cumulative probabilities of the four quadrants. Method: Chakrabarti, Zhan and Faloutsos, 2004. */
const [TOP_LEFT, TOP, NOT_BOTTOM_RIGHT] = [0.57, 0.76, 0.95];

function rmat({ scale, edgeFactor }: Model & { kind: 'rmat' }): EdgeGenerator {
  const edges = edgeFactor * 2 ** scale;
  return {
    vertices: 2 ** scale,
    edges,
    steps: edges,
    draw(_step, random, add) {
      let source = 0;
      let target = 0;
      for (let bit = 0; bit < scale; bit++) {
        const chance = random();
        source = 2 * source + Number(chance >= TOP);
        target = 2 * target + (Number(chance >= TOP_LEFT) ^ Number(chance >= TOP) ^ Number(chance >= NOT_BOTTOM_RIGHT));
      }
      add(source, target);
    },
  };
}

/** Jumps over the pairs that get no edge, so it takes O(vertices + edges). Method: Batagelj and Brandes, 2005. */
function gnp({ vertices, probability, directed }: Model & { kind: 'gnp' }): EdgeGenerator {
  const logNoEdgeProbability = Math.log1p(-probability);
  return {
    vertices,
    edges: probability * vertices * (vertices - 1) * (directed ? 1 : 0.5),
    steps: probability > 0 ? vertices : 0,
    draw(source, random, add) {
      const candidates = directed ? vertices - 1 : source;
      const gap = (): number => Math.floor(Math.log(1 - random()) / logNoEdgeProbability);
      for (let other = gap(); other < candidates; other += 1 + gap()) add(source, other < source ? other : other + 1);
    },
  };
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
  return { vertices, edges, steps: edges, draw: (edge, _random, add) => add(sourceOf(edge), targetOf(edge)) };
}

function grid({ rows, columns }: Model & { kind: 'grid' }): EdgeGenerator {
  const vertices = rows * columns;
  return {
    vertices,
    edges: 2 * vertices - rows - columns,
    steps: vertices,
    draw(v, _random, add) {
      if ((v + 1) % columns !== 0) add(v, v + 1);
      if (v + columns < vertices) add(v, v + columns);
    },
  };
}

function generatorOf(model: Model): EdgeGenerator {
  if (model.kind === 'rmat') return rmat(model);
  if (model.kind === 'gnp') return gnp(model);
  return model.kind === 'grid' ? grid(model) : preferentialAttachment(model);
}

const drawEdges = defineTask('graph.generate', (task, model: Model, { start, end }: Range): Batch => {
  const generator = generatorOf(model);
  const random = seededRandom('seed' in model ? model.seed : 0, task.partition);
  const expected = Math.ceil((generator.edges * (end - start)) / Math.max(1, generator.steps));
  const [sources, targets] = [new GrowingArray(task, 'i32', expected), new GrowingArray(task, 'i32', expected)];
  let rows = 0;
  function add(source: number, target: number): void {
    if ((rows & 0x3fff) === 0) task.checkCancelled();
    sources.reserve(rows + 1)[rows] = source;
    targets.reserve(rows + 1)[rows++] = target;
  }
  for (let step = start; step < end; step++) generator.draw(step, random, add);
  task.rows = rows;
  return { rows, columns: [sources, targets].map(({ slice }) => plain(subslice(slice, 0, rows))) };
});

const generateIds = defineTask('graph.generateIds', (task, _shared: undefined, { start, end }: Range): Batch => {
  const [ids, slice] = allocateArray(task, 'i32', end - start);
  for (let i = 0; i < ids.length; i++) ids[i] = start + i;
  task.rows = ids.length;
  return { rows: ids.length, columns: [plain(slice)] };
});

export const generateGraph = defineOperator('Graph.generate', (job, _inputs: [], model: Model) => {
  const { vertices, edges, steps } = generatorOf(model);
  if (vertices + edges > MAX_GENERATED_ELEMENTS) {
    const [requested, max] = [Math.round(vertices + edges), MAX_GENERATED_ELEMENTS].map(formatCount);
    throw new KindlingError(
      `Graph.${model.kind} would make ${requested} vertices and edges, and the limit is ${max}. Ask for fewer.`,
    );
  }
  const table = (names: string[], partitions: Table['partitions']): Table => ({
    schema: names.map((name) => ({ name, type: LONG })),
    partitions,
  });
  const edgeRanges = evenRanges(steps, defaultPartitionCount(edges));
  const idRanges = evenRanges(vertices, defaultPartitionCount(vertices));
  const drawn = job.dataset({ name: 'Generate edges', task: drawEdges, shared: model, partitions: edgeRanges });
  const ids = job.dataset({ name: 'Generate ids', task: generateIds, shared: undefined, partitions: idRanges });
  return buildGraph(job, {
    edges: table(['src', 'dst'], drawn.blocks),
    vertices: table(['id'], ids.blocks),
    directed: model.directed,
  });
});
