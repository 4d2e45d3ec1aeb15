import * as v from 'valibot';
import { STREAM_STATUSES, KEEPINGS, type EngineEvent } from './events.ts';

// A cell can take over its kernel. The plans that it sends name jobs and stages, and in local mode it writes every event.

const text = v.string();
const number = v.pipe(v.number(), v.finite());
const ending = v.picklist(['succeeded', 'failed', 'cancelled']);
const site = v.optional(v.object({ cell: text, line: number }));
const origin = v.object({
  cell: v.optional(text),
  run: v.optional(number),
  stream: v.optional(number),
  isQuestion: v.optional(v.boolean()),
});
const inStage = { job: number, stage: number };
const operators = v.array(v.object({ name: text, detail: v.optional(text), site }));
const stage = { ...inStage, name: text, operators, taskCount: number, parents: v.array(number) };
const dataset = { key: text, name: text, site, job: number };
const amount = { blocks: number, bytes: number };
const holdings = v.array(v.object({ executor: v.optional(number), ...amount }));
const taskEnding = {
  ...v.entriesFromList(['partition', 'start', 'end', 'rows', 'bytesWritten'], number),
  status: v.picklist([...ending.options, 'lost']),
  bytesRead: v.optional(number),
};

const FIELDS_BY_TYPE: Record<EngineEvent['type'], v.ObjectEntries> = {
  'job-started': { job: number, name: text, site, origin },
  'job-ended': { job: number, status: ending, error: v.optional(text) },
  'stage-started': {
    ...stage,
    shuffles: v.array(v.object({ stage: number, bytes: number })),
    procedure: v.optional(v.object({ id: number, name: text })),
    repeats: v.optional(number),
  },
  'stage-skipped': stage,
  'stage-resized': { ...inStage, taskCount: number },
  'stage-ended': { ...inStage, status: ending },
  'tasks-launched': { ...inStage, executor: number, tasks: v.array(v.object({ partition: number, attempt: number })) },
  'tasks-ended': { ...inStage, executor: number, tasks: v.array(v.object(taskEnding)) },
  'tasks-ran': { ...inStage, tasks: v.array(v.object({ ...taskEnding, executor: number, attempt: number })) },
  'iteration-ended': {
    job: number,
    name: text,
    procedure: number,
    iteration: number,
    figures: v.record(text, v.union([v.number(), v.nan()])),
  },
  'stream-changed': {
    stream: v.object({
      ...v.entriesFromList(['id', 'batches', 'rows', 'malformed'], number),
      name: text,
      origin,
      status: v.picklist(STREAM_STATUSES),
    }),
    progress: v.optional(
      v.object(v.entriesFromList(['batch', 'end', 'rows', 'rowsPerSecond', 'queued', 'duration', 'delay'], number)),
    ),
  },
  'streams-lost': {},
  'executor-added': { executor: number },
  'executor-slowed': { executor: number, slowdown: number },
  'executor-lost': { executor: number, cause: text, blocksLost: number },
  'memory-changed': { budget: number, usedBytes: number },
  'blocks-changed': {
    datasets: v.array(v.object({ ...dataset, partitions: number, keeping: v.picklist(KEEPINGS), holdings })),
    dropped: v.array(v.object({ ...dataset, ...amount, cause: v.picklist(['evicted', 'lost']), pinned: v.boolean() })),
    holdings,
  },
  'speeds-measured': { speeds: v.array(v.object({ executor: number, speed: number })) },
  'driver-stopped': { cause: text },
};

const SCHEMAS = new Map<unknown, v.GenericSchema>(
  Object.entries(FIELDS_BY_TYPE).map(([type, fields]) => [type, v.object({ ...fields, type: text, time: number })]),
);

/** The events that have the right shape, with no fields but their own. */
export function checkedEvents(sent: unknown): EngineEvent[] {
  return (Array.isArray(sent) ? sent : []).flatMap((event: { type?: unknown } | null) => {
    const result = v.safeParse(SCHEMAS.get(event?.type) ?? v.never(), event, { abortEarly: true });
    return result.success ? [result.output as EngineEvent] : [];
  });
}
