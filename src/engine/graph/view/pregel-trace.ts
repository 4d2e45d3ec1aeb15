// A Pregel run as any other, but that its loops write down each message, and its values are read after each superstep.
import type { Procedure } from '../../core/driver/job.ts';
import { KindlingError } from '../../core/common/errors.ts';
import { defineTask } from '../../core/executor/task.ts';
import { fingerprint } from '../../core/common/fingerprint.ts';
import { encodeValue } from '../../data/values/index.ts';
import { formatCount } from '../../core/common/format.ts';
import { readerOf } from '../functions/rows.ts';
import { defineGraphOperator } from '../graph.ts';
import { checkSuspects, describePregel, runToTheEnd, type PregelInput, type PregelSettings } from '../pregel/pregel.ts';
import type { Run } from '../pregel/run.ts';
import type { Setup } from '../pregel/state.ts';
import { missingColumnsOf, receiptsFor, sendMessages, type Frontier } from '../pregel/superstep.ts';
import { briefly, MAX_TRACED_MESSAGES, type ReceivedMessage, type SentMessage } from '../pregel/tracer.ts';
import { VertexStore } from '../pregel/vertex-store.ts';
import { factsOf } from '../operators/statistics.ts';
import { MAX_SKETCHED_EDGES, MAX_SKETCHED_VERTICES } from './sketch.ts';

const MAX_SUPERSTEPS = 100;

/** Vertices with a message run the vertex program, and then the active edges send. Vertices go by their index. */
export interface Superstep {
  /** Merged, as the vertex program got them. */
  received: ReceivedMessage[];
  /** Afterwards, for each column and then each vertex. */
  values: string[][];
  /** The vertices at which some column changed, perhaps by less than its text shows. */
  changed: number[];
  sent: SentMessage[];
  /** More than `sent` holds, if there were very many. */
  sentCount: number;
}

export interface PregelTrace {
  /** Those that the run changed. */
  columns: string[];
  before: string[][];
  supersteps: Superstep[];
  /** `tooLong` if the run would have gone on. */
  ending: 'converged' | 'maxIter' | 'tooLong';
}

/** `exact` differs wherever the value does. */
type Cell = { text: string; exact: string };

const readValues = defineTask(
  'pregel.values',
  (task, { setup, isBefore }: { setup: Setup; isBefore: boolean }): Cell[][] => {
    const store = new VertexStore(task, setup);
    return setup.state.cells.map((cells, column) => {
      const original = setup.originals[column];
      const readOriginal = original && readerOf(task, original);
      return Array.from(task.heap.view(cells.numbers), (number, v) => {
        const value = isBefore ? readOriginal?.(v) : Number.isNaN(number) ? store.unbox(column, v) : number;
        return { text: value === undefined ? '' : briefly(value), exact: fingerprint(encodeValue(value)) };
      });
    });
  },
);

async function valuesOf(run: Run, isBefore: boolean): Promise<Cell[][]> {
  const shared = { setup: run.setup, isBefore };
  return (await run.stage({ name: 'read the values', task: readValues, shared, partitions: 1, repeatable: true }))[0];
}

async function attempt(procedure: Procedure, run: Run, input: PregelInput): Promise<PregelTrace | string[]> {
  const before = await valuesOf(run, true);
  const steps: (Omit<Superstep, 'values'> & { cells: Cell[][] })[] = [];
  let frontier: Frontier = await run.start(input.initialMessage);
  for (;;) {
    const { superstep, ranges } = frontier;
    if (missingColumnsOf(frontier).length > 0) return missingColumnsOf(frontier);
    if (superstep >= input.deadline) checkSuspects(run, input);
    const [earlier, cells] = [steps.at(-1)?.cells ?? before, await valuesOf(run, false)];
    const [reports, figures] = await sendMessages(run, frontier, run.limits);
    procedure.reportIteration(superstep + 1, figures);
    const received = ranges.flatMap(({ traced }) => traced!);
    steps.push({
      received,
      cells,
      changed: received.map(({ to }) => to).filter((v) => cells.some((now, i) => now[v].exact !== earlier[i][v].exact)),
      sent: reports.flatMap(({ traced }) => traced!).slice(0, MAX_TRACED_MESSAGES),
      sentCount: figures.messages,
    });
    if (figures.messages === 0 || superstep >= Math.min(input.maxIter, MAX_SUPERSTEPS)) break;
    frontier = { superstep: superstep + 1, ranges: await run.update(superstep + 1, receiptsFor(reports)) };
  }
  checkSuspects(run, input);
  const written = [...run.written].sort((a, b) => a - b);
  const textsOf = (cells: Cell[][]): string[][] => written.map((column) => cells[column].map(({ text }) => text));
  return {
    columns: written.map((column) => input.run.program.columns[column]),
    before: textsOf(before),
    supersteps: steps.map(({ cells, ...step }) => ({ ...step, values: textsOf(cells) })),
    ending: steps.at(-1)!.sentCount === 0 ? 'converged' : input.maxIter <= MAX_SUPERSTEPS ? 'maxIter' : 'tooLong',
  };
}

function trace(procedure: Procedure, input: PregelInput): Promise<PregelTrace> {
  return runToTheEnd(procedure, input, attempt);
}

export const tracePregel = defineGraphOperator('viewPregel', async (job, graph, settings: PregelSettings) => {
  const { vertices, edges } = await factsOf(job, graph);
  if (vertices > MAX_SKETCHED_VERTICES || edges > MAX_SKETCHED_EDGES) {
    throw new KindlingError(
      `viewPregel shows every message, so it takes at most ${MAX_SKETCHED_VERTICES} vertices and ${MAX_SKETCHED_EDGES} edges. ` +
        `This graph has ${formatCount(vertices)} and ${formatCount(edges)}. ` +
        'Take a part of it first, with ego or subgraph, or run it whole with pregel.',
    );
  }
  const input = await describePregel(job, graph, settings);
  const run = { ...input.run, program: { ...input.run.program, isTraced: true } };
  return job.procedure('Traced Pregel', trace, { ...input, run });
});
