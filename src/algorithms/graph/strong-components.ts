/**
 * Labels each vertex with the least id that it can both reach and be reached from.
 *
 * One depth-first search, which is one task, takes O(vertices + edges) on any shape of graph. Method: Tarjan, 1972, with
 * Pearce's single array, 2016.
 *
 * Most edges of a dense, shallow graph lie in one giant component. Tasks first share two breadth-first searches, to and
 * from a hub, and the depth-first search then skips the lists of the vertices that both reached. Method: Fleischer,
 * Hendrickson and Pınar, 2000. Everything runs on the in-lists, which are the cheaper to build: reversing every edge
 * leaves the components unchanged.
 */
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Job, Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop } from '../../engine/core/executor/loop.ts';
import { defineTask, type TaskContext } from '../../engine/core/executor/task.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { defineGraphOperator, type Structure } from '../../engine/graph/graph.ts';
import { levelTasks, pull, searchByHops, startAt, UNREACHED, type HopSearch } from './breadth-first.ts';
import { weakComponents } from './connected-components.ts';
import { withGroupNames, withGroups, type Grouping } from './labels.ts';

/** The depths of the two searches from `hub`. */
interface Giant {
  hub: number;
  /** Of every vertex that reaches the hub. */
  toHub: Slice<'i32'>;
  /** Of most that the hub reaches. The depth-first search finds the others. */
  fromHub: Slice<'i32'>;
}

const UNVISITED = 0;
/** The giant counts as visited before all else, so whatever leads back to it stays on the stack. */
const IN_GIANT = 1;
const FINISHED = 2 ** 31 - 1;

class DepthFirstSearch {
  /** The earliest visit that a vertex is known to reach, among vertices with no component yet. */
  private readonly lowLinks: Int32Array;
  private readonly arrays: Record<'path' | 'visitAt' | 'resumeAt' | 'stack', Int32Array>;
  private visits = IN_GIANT;

  constructor(
    private readonly task: TaskContext,
    private readonly lists: Adjacency,
    private readonly labels: Int32Array,
  ) {
    const allocate = (): Int32Array => allocateArray(task, 'i32', labels.length)[0];
    [this.lowLinks] = allocateZeros(task, 'i32', labels.length);
    this.arrays = { path: allocate(), visitAt: allocate(), resumeAt: allocate(), stack: allocate() };
  }

  /** Labels all that reaches the hub. The in-lists lead from those vertices to no others. */
  labelUpTo(hub: number, toHub: Int32Array, fromHub: Int32Array): void {
    const { lowLinks, labels } = this;
    for (let v = 0; v < labels.length; v++) if (toHub[v] < UNREACHED && fromHub[v] < UNREACHED) lowLinks[v] = IN_GIANT;
    this.labelFrom(toHub);
    for (let v = 0; v < labels.length; v++) {
      if (lowLinks[v] === UNVISITED || lowLinks[v] === FINISHED) continue;
      lowLinks[v] = FINISHED;
      labels[v] = hub;
    }
  }

  /** Searches from every vertex that has no label yet, or only from those that have one of `depths`. */
  labelFrom(depths?: Int32Array): void {
    const { task, lowLinks, labels } = this;
    const { starts, ends, neighbors } = viewAdjacency(task.heap, this.lists);
    const { path, visitAt, resumeAt, stack } = this.arrays;
    let { visits } = this;
    let stackSize = 0;
    for (let root = 0; root < labels.length; root++) {
      if (lowLinks[root] !== UNVISITED || depths?.[root] === UNREACHED) continue;
      let depth = -1;
      for (let entering = root; entering >= 0 || depth >= 0;) {
        if (entering >= 0) {
          path[++depth] = stack[stackSize++] = entering;
          visitAt[depth] = lowLinks[entering] = ++visits;
          resumeAt[depth] = starts[entering];
          if ((visits & 0x3fff) === 0) task.checkCancelled();
        }
        const v = path[depth];
        const end = ends[v];
        let lowLink = lowLinks[v];
        let i = resumeAt[depth];
        for (; i < end && lowLinks[neighbors[i]] !== UNVISITED; i++)
          lowLink = Math.min(lowLink, lowLinks[neighbors[i]]);
        lowLinks[v] = lowLink;
        // The search resumes at this same edge, which then propagates the child's low link.
        resumeAt[depth] = i;
        entering = i < end ? neighbors[i] : -1;
        if (entering >= 0 || lowLink !== visitAt[depth--]) continue;
        for (let member = -1; member !== v;) {
          member = stack[--stackSize];
          lowLinks[member] = FINISHED;
          labels[member] = v;
        }
      }
    }
    this.visits = visits;
  }
}

const searchDepthFirst = defineTask(
  'strongComponents.search',
  (task, { lists, giant }: { lists: Adjacency; giant: Giant | undefined }): Grouping => {
    const { heap } = task;
    const [labelOf, labels] = allocateArray(task, 'i32', lists.starts.length);
    const search = new DepthFirstSearch(task, lists, labelOf);
    if (giant) search.labelUpTo(giant.hub, heap.view(giant.toHub), heap.view(giant.fromHub));
    search.labelFrom();
    task.rows = labels.length;
    return { labels };
  },
);

/** On smaller or sparser graphs the two searches cost more than they save. */
const MIN_EDGES = 2 ** 16;
const MIN_MEAN_DEGREE = 6;

/** A search that has had no wide level after this many is given up, and one that pulls goes no further. */
const SHALLOW_LEVELS = 8;

/** Pulling ends once the levels have shrunk below this share of the vertices. */
const MIN_PULLED_SHARE = 1 / 32;

const HUB_CANDIDATES = 256;

const pullFromHub = defineLoop<HopSearch, { level: number; lastFound: number }, 'start' | 'pull'>(
  'strongComponents.pull',
  {
    phases: { start: (task, { source, depths }) => startAt(source, task.heap.view(depths)), pull },
    next(turn, { lists }, state) {
      if (!turn.finished) return { phase: 'start', tasks: 1 };
      if (turn.finished === 'pull') {
        const found = turn.total(0);
        const isFading = found <= state.lastFound && found < MIN_PULLED_SHARE * lists.starts.length;
        if (isFading || ++state.level === SHALLOW_LEVELS) return undefined;
        state.lastFound = found;
      }
      return { phase: 'pull', tasks: levelTasks(lists) };
    },
  },
);

/** Among the sources of a few edges, which tend to have many out-edges, the one with the most in-edges. */
function chooseHub(heap: Heap, lists: Adjacency): number {
  const { starts, ends, neighbors } = viewAdjacency(heap, lists);
  const candidates = Array.from(
    { length: HUB_CANDIDATES },
    (_, i) => neighbors[Math.floor((i * neighbors.length) / HUB_CANDIDATES)],
  );
  return candidates.reduce((best, v) => (ends[v] - starts[v] > ends[best] - starts[best] ? v : best));
}

async function findGiant(procedure: Procedure, lists: Adjacency): Promise<Giant | undefined> {
  const vertexCount = lists.starts.length;
  if (lists.neighbors.length < Math.max(MIN_EDGES, MIN_MEAN_DEGREE * vertexCount)) return undefined;
  const hub = chooseHub(procedure.heap, lists);
  const [toHub, fromHub] = [procedure.allocate('i32', vertexCount), procedure.allocate('i32', vertexCount)];
  const search = { lists, source: hub, depths: toHub, isSymmetric: false };
  const progress = await searchByHops(procedure, { ...search, maxHops: SHALLOW_LEVELS });
  if (progress.wideLevels === 0) return undefined;
  if (progress.level === SHALLOW_LEVELS) await searchByHops(procedure, search, progress);
  await procedure.loop({
    loop: pullFromHub,
    shared: { lists, source: hub, depths: fromHub },
    state: { level: 0, lastFound: 0 },
    stages: {
      start: { name: 'Strong components: start at the hub' },
      pull: { name: 'Strong components: pull a level' },
    },
    maxTasks: levelTasks(lists),
  });
  return { hub, toHub, fromHub };
}

async function findStrongComponents(procedure: Procedure, adjacency: Block<Adjacency>): Promise<Grouping> {
  const lists = await procedure.hold(adjacency);
  const shared = { lists, giant: await findGiant(procedure, lists) };
  const name = 'Strong components: search depth first';
  const [grouping] = await procedure.stage({ name, task: searchDepthFirst, shared, partitions: 1 });
  return grouping;
}

export function strongGrouping(job: Job, structure: Structure): Block<Grouping> {
  return structure.directed
    ? job.procedure('Strong components', findStrongComponents, adjacencyOf(structure, 'in'))
    : weakComponents(job, structure);
}

export const strongComponents = defineGraphOperator(
  'stronglyConnectedComponents',
  (job, graph, { as }: { as: string }) =>
    graph.structure.directed
      ? withGroups(job, graph, strongGrouping(job, graph.structure), { as, byMinId: true })
      : withGroupNames(graph, weakComponents(job, graph.structure), as),
);
