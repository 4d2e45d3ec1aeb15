import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import { columnOfNumbers, columnOfValues, typedBatch, type TypedBatch } from '../functions/typed-batch.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import type { Routing } from './routing.ts';
import { pushRange, sendAlongArcs, viewArcs, viewRouting } from './send-phase.ts';
import type { ArcPartition, ArcView, Changes, PushReport, SendReport } from './send-phase.ts';
import { Mail, type Setup, type Side } from './state.ts';
import { isTiny, missingColumnsOf, runSuperstep, workOf } from './superstep.ts';
import type { SuperstepMetrics, Frontier, Limits, Phases, Delivery } from './superstep.ts';
import { collectMessages, startRange, updateRange, type RangeReport } from './update-phase.ts';
import { VertexStore } from './vertex-store.ts';
import { PregelWorker } from './worker.ts';

/** A task that runs tiny supersteps returns to the driver at either limit, so that progress is reported. */
const MAX_WORK_IN_ONE_TASK = 1_000_000;
const MAX_SUPERSTEPS_IN_ONE_TASK = 1000;

export const startTask = defineTask(
  'pregel.start',
  (task, { setup, initialMessage }: { setup: Setup; initialMessage: Uint8Array | undefined }): RangeReport =>
    startRange(new PregelWorker(task, setup, 'start'), task.partition, initialMessage),
);

export const pushTask = defineTask(
  'pregel.push',
  (task, input: { setup: Setup; routing: Record<Side, Routing>; changes: Changes }, own: RangeReport): PushReport =>
    pushRange(new PregelWorker(task, input.setup, 'push'), viewRouting(task.heap, input.routing), input.changes, own),
);

export const sendTask = defineTask(
  'pregel.send',
  (
    task,
    { setup, changes, pushed }: { setup: Setup; changes: Changes; pushed: number[] | undefined },
    { number, arcs }: { number: number; arcs: ArcPartition },
  ): SendReport => {
    const worker = new PregelWorker(task, setup, `send ${changes.superstep}`);
    return sendAlongArcs(worker, viewArcs(worker, number, arcs), changes, pushed);
  },
);

export const updateTask = defineTask(
  'pregel.update',
  (task, { setup, superstep }: { setup: Setup; superstep: number }, { range, senders }: Delivery): RangeReport =>
    updateRange(new PregelWorker(task, setup, `update ${superstep}`), superstep, range, senders),
);

interface TinyRun {
  setup: Setup;
  routing: Record<Side, Routing>;
  arcs: ArcPartition[];
  frontier: Frontier;
  limits: Limits;
}

/** One or more supersteps, and the columns that they changed. */
export interface Progress {
  metrics: SuperstepMetrics[];
  next: Frontier | undefined;
  written: number[];
  arenas: (Slice<'u8'> | undefined)[];
}

/** Runs supersteps for as long as they stay tiny. */
export const tinyTask = defineTask('pregel.tiny', async (task, run: TinyRun): Promise<Progress> => {
  const worker = new PregelWorker(task, run.setup, `tiny ${run.frontier.superstep}`);
  const routing = viewRouting(task.heap, run.routing);
  const views: ArcView[] = [];
  const viewOf = (p: number): ArcView => (views[p] ??= viewArcs(worker, p, run.arcs[p]));
  const phases: Phases = {
    push: (changes, ranges) => ranges.map((range) => pushRange(worker, routing, changes, range)),
    send: (changes, sparse) => sparse!.partitions.map((p) => sendAlongArcs(worker, viewOf(p), changes, sparse!.ranges)),
    update: (superstep, deliveries) =>
      deliveries.map(({ range, senders }) => updateRange(worker, superstep, range, senders)),
    free: (value) => task.free(value),
  };
  const metrics: SuperstepMetrics[] = [];
  const written = new Set<number>();
  let next: Frontier | undefined = run.frontier;
  for (let work = 0; next && work < MAX_WORK_IN_ONE_TASK && metrics.length < MAX_SUPERSTEPS_IN_ONE_TASK;) {
    if (!isTiny(next, run.limits) || missingColumnsOf(next).length > 0) break;
    work += workOf(next);
    const outcome = await runSuperstep(phases, next, run.limits);
    metrics.push(outcome.metrics);
    next = outcome.next;
    for (const range of next?.ranges ?? []) for (const column of range.written) written.add(column);
  }
  return { metrics, next, written: [...written], arenas: worker.store.arenas };
});

export const readColumnsTask = defineTask(
  'pregel.columns',
  (task, { setup, columns }: { setup: Setup; columns: number[] }): TypedBatch => {
    const { program, ranges } = setup.state;
    const [start, end] = boundsOf(ranges, task.partition);
    const store = new VertexStore(task, setup);
    task.rows = end - start;
    return typedBatch(
      task.rows,
      columns.map((column) => [program.columns[column], store.toColumn(column, start, end)]),
    );
  },
);

/** The vertices of a range that have a message, and their messages. */
export const readMessagesTask = defineTask(
  'pregel.messages',
  (task, { setup, id }: { setup: Setup; id: NamedColumn<Batch> }, { range, senders }: Delivery): TypedBatch => {
    const worker = new PregelWorker(task, setup, 'merge');
    const { kinds, values, taskState } = worker.compiled.inbox;
    const [start, end] = boundsOf(setup.state.ranges, range);
    const [receivers] = allocateArray(task, 'i32', collectMessages(worker, range, senders));
    const [numbers] = allocateArray(task, 'f64', receivers.length);
    for (let v = start, row = 0; v < end; v++) {
      if (kinds[v] === Mail.none) continue;
      receivers[row] = v;
      numbers[row++] = values[v];
    }
    const messageOf = (v: number): unknown => (kinds[v] === Mail.number ? values[v] : taskState.objects.get(v));
    const messages =
      taskState.objects.size === 0
        ? columnOfNumbers(task, numbers)
        : columnOfValues(task, Array.from(receivers, messageOf));
    taskState.objects.clear();
    task.rows = receivers.length;
    return typedBatch(task.rows, [
      ['id', [id.type, gather(task, columnAt(id), receivers)]],
      ['message', messages],
    ]);
  },
);
