// One superstep, whether its phases are stages of many tasks or all run within one.
import { sumOf } from '../../data/columns/concat.ts';
import type { Changes, PushReport, SendReport } from './send-phase.ts';
import type { RangeReport, Sender } from './update-phase.ts';

/** Above this fraction of active arcs, scanning every arc in order is faster than finding the active ones. */
const DENSE_SHARE = 1 / 4;

/** The work, in arcs, below which scheduling stages costs more than running the superstep in a single task. */
export const TINY_WORK = 32_768;
const ARCS_PER_VERTEX = 4;

export interface Frontier {
  /** The superstep that has just ended. */
  superstep: number;
  ranges: RangeReport[];
}

export interface Delivery {
  range: number;
  senders: Sender[];
}

export interface Phases {
  push(changes: Changes, ranges: RangeReport[]): PushReport[] | Promise<PushReport[]>;
  /** Scans every arc of every partition, unless `sparse` is given. */
  send(changes: Changes, sparse?: { ranges: number[]; partitions: number[] }): SendReport[] | Promise<SendReport[]>;
  update(superstep: number, deliveries: Delivery[]): RangeReport[] | Promise<RangeReport[]>;
  free(value: unknown): void;
}

export interface Limits {
  arcs: number;
  maxIter: number;
}

export type SuperstepMetrics = Record<'activeVertices' | 'messages' | 'valuesShipped', number>;

interface Outcome {
  metrics: SuperstepMetrics;
  /** Absent when the run is over: either no message was sent, or `maxIter` was reached. */
  next: Frontier | undefined;
}

export function workOf({ ranges }: Frontier): number {
  return sumOf(ranges.map(({ active, activeArcs }) => ARCS_PER_VERTEX * active + activeArcs));
}

function isSparse({ superstep, ranges }: Frontier, { arcs }: Limits): boolean {
  return superstep > 0 && sumOf(ranges.map(({ activeArcs }) => activeArcs)) < DENSE_SHARE * arcs;
}

export function isTiny(frontier: Frontier, limits: Limits): boolean {
  return isSparse(frontier, limits) && workOf(frontier) <= TINY_WORK;
}

function ascendingSet(lists: readonly (readonly number[])[]): number[] {
  const isListed: boolean[] = [];
  for (const list of lists) for (const number of list) isListed[number] = true;
  const numbers: number[] = [];
  isListed.forEach((_, number) => numbers.push(number));
  return numbers;
}

/** Senders stay in the order of their partitions, which fixes the order in which messages merge. */
export function deliveriesFor(sent: readonly SendReport[]): Delivery[] {
  const deliveries: Delivery[] = [];
  for (const { partition, stream, ranges } of sent) {
    for (const range of ranges) {
      const { senders } = (deliveries[range] ??= { range, senders: [] });
      if (senders.at(-1)?.partition !== partition) senders.push({ partition, stream });
    }
  }
  return Object.values(deliveries);
}

export async function sendMessages(
  phases: Phases,
  frontier: Frontier,
  limits: Limits,
): Promise<[SendReport[], SuperstepMetrics]> {
  const { superstep, ranges } = frontier;
  const changes = { superstep, written: ascendingSet(ranges.map(({ written }) => written)) };
  const pushed = isSparse(frontier, limits) ? await phases.push(changes, ranges) : undefined;
  const sparse = pushed && {
    ranges: ranges.map(({ range }) => range),
    partitions: ascendingSet(pushed.map(({ partitions }) => partitions)),
  };
  const sent = await phases.send(changes, sparse);
  const metrics = {
    activeVertices: sumOf(ranges.map(({ active }) => active)),
    messages: sumOf(sent.map(({ messages }) => messages)),
    valuesShipped: sumOf((pushed ?? sent).map(({ shipped }) => shipped)),
  };
  return [sent, metrics];
}

export async function runSuperstep(phases: Phases, frontier: Frontier, limits: Limits): Promise<Outcome> {
  const [sent, metrics] = await sendMessages(phases, frontier, limits);
  const superstep = frontier.superstep + 1;
  const continues = metrics.messages > 0 && superstep <= limits.maxIter;
  const next = continues ? { superstep, ranges: await phases.update(superstep, deliveriesFor(sent)) } : undefined;
  for (const { stream } of sent) if (stream) phases.free(stream);
  return { metrics, next };
}

export function missingColumnsOf({ ranges }: Frontier): string[] {
  return [...new Set(ranges.flatMap(({ missingColumns }) => missingColumns))];
}
