// The tasks of Pregel's loop. Each takes a share of the vertex ranges or of the edge partitions.
import type { LoopTask, LoopTaskContext } from '../../core/executor/loop.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { encodeValue } from '../../data/values/codec.ts';
import { viewArcs, type ArcPartition } from './arc-view.ts';
import { pullMirrors, pushRange, resetMirrors } from './mirrors.ts';
import type { Functions, Side } from './program.ts';
import { viewRouting, type Routing } from './routing.ts';
import { sendAlongActiveArcs, sendAlongAllArcs } from './send-phase.ts';
import type { Frontier, Setup } from './state.ts';
import { emptyFrontier, isLast, isTiny, workOf, type Limits, type Progress } from './superstep.ts';
import type { ReceivedMessage, SentMessage } from './tracer.ts';
import { findSenders, startRange, updateRange } from './update-phase.ts';
import { PregelWorker } from './worker.ts';

/** A task that runs tiny supersteps ends at either limit, so that progress is reported. */
const MAX_TASK_WORKS_IN_ONE_TASK = 64;
export const MAX_SUPERSTEPS_IN_ONE_TASK = 256;

export const FIGURES = ['activeVertices', 'messages', 'valuesShipped'] as const;

export interface LoopInput extends Setup {
  arcs: ArcPartition[];
  /** Absent, as is each partition's `bySource`, until a superstep is sparse. */
  routing: Record<Side, Routing> | undefined;
  initialMessage: Uint8Array | undefined;
  limits: Limits;
  /** The `FIGURES` of each superstep that the last `tiny` task ran. */
  figures: Slice<'f64'>;
  /** The loop returns to the driver before a superstep once its progress has reached either of these. */
  pauseAt: Pick<Progress, 'superstep' | 'work'>;
}

/** What a task has to tell the driver that is not a number. */
export interface Notes {
  missingColumns: string[];
  sent: SentMessage[];
  received: ReceivedMessage[];
}

/** What tasks return, in this order. A stage's is the sum of its tasks'. */
export const TOTALS = [
  'needsDriver',
  ...FIGURES,
  'activeArcs',
  'stoppedShippingMessages',
  'supersteps',
  'work',
] as const;
export type Totals = Record<(typeof TOTALS)[number], number>;

/** Progress, with the number of tasks in the running stage. */
export interface StagedProgress extends Progress {
  tasks: number;
}

type PhaseBody = (worker: PregelWorker, input: LoopInput, progress: Readonly<StagedProgress>) => Partial<Totals>;

function leaveNotes({ task, buffers, tracer, missingColumns }: PregelWorker): boolean {
  if (!tracer && missingColumns.size === 0) return false;
  const notes: Notes = {
    missingColumns: [...missingColumns],
    sent: tracer?.outgoing ?? [],
    received: tracer?.incoming ?? [],
  };
  buffers.write('notes', task.partition, encodeValue(notes));
  return true;
}

function phase(name: string, calls: (keyof Functions)[], body: PhaseBody): LoopTask<LoopInput, StagedProgress> {
  return (task: LoopTaskContext, input, progress) => {
    const needed =
      progress.shipsMessages && calls.includes('vertexProgram') ? [...calls, 'sendMessage' as const] : calls;
    const worker = new PregelWorker(task, input, `${name} ${progress.superstep}`, needed);
    const totals = body(worker, input, progress);
    const hasNotes = calls.length > 0 && leaveNotes(worker);
    totals.needsDriver = Number(worker.buffers.keepNew(task) || hasNotes);
    return TOTALS.map((total) => totals[total] ?? 0);
  };
}

/** Tasks take every `tasks`th item, since a frontier tends to lie in neighbouring ones. */
function sumOverShare({ task }: PregelWorker, tasks: number, items: number, work: (item: number) => number): number {
  let sum = 0;
  for (let item = task.partition; item < items; item += tasks) sum += work(item);
  return sum;
}

function totalsOf({ activeVertices, activeArcs, shipsMessages }: Frontier, before: Frontier): Partial<Totals> {
  return { activeVertices, activeArcs, stoppedShippingMessages: before.shipsMessages - shipsMessages };
}

function push(worker: PregelWorker, { routing }: LoopInput, frontier: Frontier, tasks: number): number {
  const views = viewRouting(worker.task.heap, routing!);
  return sumOverShare(worker, tasks, worker.state.ranges.count, (range) => pushRange(worker, views, frontier, range));
}

function sendSparsely(worker: PregelWorker, { arcs }: LoopInput, frontier: Frontier, tasks: number): number {
  const { activeInRange } = worker.compiled;
  const ranges: number[] = [];
  for (let range = 0; range < activeInRange.length; range++) if (activeInRange[range] > 0) ranges.push(range);
  return sumOverShare(worker, tasks, arcs.length, (p) => sendAlongActiveArcs(worker, arcs, p, frontier, ranges));
}

function update(worker: PregelWorker, { superstep, shipsMessages }: Frontier, tasks: number): Frontier {
  const next = emptyFrontier(superstep + 1, shipsMessages);
  const senders = findSenders(worker);
  for (let range = worker.task.partition; range < worker.state.ranges.count; range += tasks) {
    updateRange(worker, range, senders, next);
  }
  return next;
}

/** Runs supersteps for as long as they stay tiny, and nothing but their frontier changes. */
function runTinySupersteps(worker: PregelWorker, input: LoopInput, first: Frontier): Partial<Totals> {
  const { limits } = input;
  const figures = worker.task.heap.view(input.figures);
  let [frontier, supersteps, work] = [first, 0, 0];
  do {
    const valuesShipped = push(worker, input, frontier, 1);
    const messages = sendSparsely(worker, input, frontier, 1);
    figures.set([frontier.activeVertices, messages, valuesShipped], FIGURES.length * supersteps++);
    work += workOf(frontier) + messages;
    if (isLast(frontier, messages, limits)) break;
    frontier = update(worker, frontier, 1);
  } while (
    isTiny(frontier, limits) &&
    frontier.shipsMessages === first.shipsMessages &&
    worker.missingColumns.size === 0 &&
    work < MAX_TASK_WORKS_IN_ONE_TASK * limits.taskWork &&
    supersteps < MAX_SUPERSTEPS_IN_ONE_TASK
  );
  return { ...totalsOf(frontier, first), supersteps, work };
}

export const PHASES = {
  start: phase('start', ['vertexProgram'], (worker, { initialMessage }, progress) => {
    const frontier = emptyFrontier(0, progress.shipsMessages);
    startRange(worker, worker.task.partition, initialMessage, frontier);
    return totalsOf(frontier, progress);
  }),
  reset: phase('reset', [], (worker, { arcs }, frontier) => {
    resetMirrors(worker, viewArcs(worker, worker.task.partition, arcs[worker.task.partition]), frontier);
    return {};
  }),
  sendAll: phase('send', ['sendMessage', 'mergeMessages'], (worker, { arcs }, frontier) => {
    const view = viewArcs(worker, worker.task.partition, arcs[worker.task.partition]);
    return { valuesShipped: pullMirrors(worker, view, frontier), messages: sendAlongAllArcs(worker, view, frontier) };
  }),
  push: phase('push', [], (worker, input, progress) => ({
    valuesShipped: push(worker, input, progress, progress.tasks),
  })),
  sendActive: phase('send', ['sendMessage', 'mergeMessages'], (worker, input, progress) => ({
    messages: sendSparsely(worker, input, progress, progress.tasks),
  })),
  update: phase('update', ['mergeMessages', 'vertexProgram'], (worker, _input, progress) =>
    totalsOf(update(worker, progress, progress.tasks), progress),
  ),
  tiny: phase('tiny', ['sendMessage', 'mergeMessages', 'vertexProgram'], runTinySupersteps),
};

export type Phase = keyof typeof PHASES;
