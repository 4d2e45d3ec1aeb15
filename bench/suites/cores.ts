// A projection, not a measurement: what a run on one executor would take if each stage's tasks had more cores and
// nothing else changed. It is a ceiling, since real cores also share caches and the memory's bandwidth.
import { msOnLanes } from '../../src/engine/core/events/stage-totals.ts';
import { inChromium } from '../harness/chromium.ts';
import { MILLION_RATINGS, ratingsInput, rmatInput } from '../harness/inputs.ts';
import type { Case, Row, Suite } from '../harness/suite.ts';

const LANES = [8, 16];
/** Runs go on for this long, since the first few are still compiling. */
const RECORDING_MS = 2500;
/** A kind of stage gets a line if it takes this share of the projected time. */
const MIN_LISTED_SHARE = 0.03;

interface Stage {
  name: string;
  /** In partition order. */
  taskMs: number[];
}

interface Recording {
  wallMs: number;
  stages: Stage[];
  /** The tasks that the log no longer has one by one. Their time counts as serial. */
  rolledUpTasks: number;
}

/** Gives the fastest of two or more runs, as the one that other programs disturbed least. `before` is not timed. */
function record(setup: string, before: string, work: string): Promise<Recording> {
  return inChromium(`
    await spark.configure({ executors: 1 })
    ${setup}
    const recordings = []
    for (const end = performance.now() + ${RECORDING_MS}; recordings.length < 2 || performance.now() < end; ) {
      await spark.cluster.dropKeptResults()
      await ${before}
      const lastEarlier = (await spark.jobs()).at(-1)?.id ?? -1
      const start = performance.now()
      await ${work}
      const wallMs = performance.now() - start
      const jobs = (await spark.jobs()).filter(({ id }) => id > lastEarlier)
      const stages = jobs.flatMap((job) => job.stages).filter(({ tasks }) => tasks.length > 0).map(({ name, tasks }) => ({
        name,
        taskMs: tasks.toSorted((a, b) => a.partition - b.partition).map(({ start, end }) => +(end - start).toFixed(3)),
      }))
      recordings.push({ wallMs, stages, rolledUpTasks: jobs.reduce((total, job) => total + (job.rolledUp?.tasks ?? 0), 0) })
    }
    report(recordings.sort((a, b) => a.wallMs - b.wallMs)[0])`);
}

/** A stage starts when the one before it has ended. */
function stagesMsOnLanes(stages: Stage[], lanes: number): number {
  return stages.reduce((total, { taskMs }) => total + msOnLanes(taskMs, lanes), 0);
}

function serialMsOf({ wallMs, stages }: Recording): number {
  return wallMs - stagesMsOnLanes(stages, 1);
}

function projectedMs(recording: Recording, lanes: number): number {
  return serialMsOf(recording) + stagesMsOnLanes(recording.stages, lanes);
}

function rowOf(work: string, stages: Stage[], serialMs?: number): Row {
  const msOn = (lanes: number): number => (serialMs ?? 0) + stagesMsOnLanes(stages, lanes);
  return {
    work,
    'one executor ms': msOn(1),
    'serial ms': serialMs,
    stages: stages.length,
    tasks: stages.reduce((total, { taskMs }) => total + taskMs.length, 0),
    [`projected ms on ${LANES[0]}`]: msOn(LANES[0]),
    ...Object.fromEntries(LANES.map((lanes) => [`projected ceiling on ${lanes}`, msOn(1) / msOn(lanes)])),
  };
}

/** The whole run, and under it the kinds of stage that take most of its projected time. */
function rowsOf(work: string, recording: Recording): Row[] {
  const note =
    recording.rolledUpTasks > 0 ? ` (${recording.rolledUpTasks} tasks that left the log count as serial)` : '';
  const kinds = [...new Set(recording.stages.map(({ name }) => name))]
    .map((kind) => recording.stages.filter(({ name }) => name === kind))
    .filter((stages) => stagesMsOnLanes(stages, LANES[0]) >= MIN_LISTED_SHARE * projectedMs(recording, LANES[0]));
  return [
    rowOf(`Projection: ${work}${note}`, recording.stages, serialMsOf(recording)),
    ...kinds.map((stages) => rowOf(`· ${stages[0].name}`, stages)),
  ];
}

const readGraph = (): string => `const g = spark.read.graph('${rmatInput(18).name}')`;

/** The graph is loaded again before each run, so that an algorithm also pays for every index that it needs. */
function onGraph(work: string, algorithm: string, input = 'g'): Case {
  return async () => {
    const setup = `${readGraph()}, input = ${input}`;
    return rowsOf(`${work}, R-MAT 18`, await record(setup, 'input.numEdges()', `input.${algorithm}.vertices.count()`));
  };
}

export const cases: Suite = {
  load: async () => rowsOf('Load, R-MAT 18', await record(readGraph(), 'undefined', 'g.numEdges()')),
  pagerank: onGraph('PageRank, 20 rounds', 'pageRank({ maxIter: 20 })'),
  components: onGraph('Components', 'connectedComponents()'),
  triangles: onGraph('Triangles', 'triangleCount()'),
  louvain: onGraph('Louvain', 'louvain({ seed: 1 })'),
  'k-core': onGraph('k-core', 'kCore()'),
  strong: onGraph('Strong components', 'stronglyConnectedComponents()'),
  paths: onGraph(
    'Paths to the largest hub',
    'shortestPaths({ landmarks: [hub] })',
    `g, hub = (await g.inDegrees.orderBy(F.desc('inDegree')).first()).id`,
  ),
  labels: onGraph('Label propagation', 'labelPropagation()'),
  hits: onGraph('HITS', 'hits()'),
  pregel: onGraph(
    "A user's Pregel PageRank, 20 rounds",
    `pregel({
      initialMessage: 1,
      maxIter: 20,
      vertexProgram: (v, sum) => ({ rank: 0.15 + 0.85 * sum }),
      sendMessage: (e) => e.sendToDst(e.src.rank / e.src.outDegree),
      mergeMessages: (a, b) => a + b,
    })`,
    'g.outerJoinVertices(g.outDegrees)',
  ),
  async als() {
    const setup = `const ratings = spark.read.ratings('${ratingsInput(MILLION_RATINGS).name}').cache()`;
    return rowsOf('ALS, rank 10, 1M ratings', await record(setup, 'ratings.count()', 'ALS.fit(ratings, { rank: 10 })'));
  },
};
