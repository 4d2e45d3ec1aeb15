import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { rowReader } from '../../data/columns/read.ts';
import type { Batch, Schema } from '../../data/columns/types.ts';
import { ValueWriter } from '../../data/values/value-writer.ts';
import { canonicalText, KeyIndex, partitionOfKey } from '../../rdd/keys.ts';
import {
  counted,
  concatRecords,
  countUp,
  END,
  flatMapRecords,
  mapRecords,
  noRecords,
  readRecords,
  recordsOfArray,
  type Records,
  type StoredRecords,
} from '../../rdd/records.ts';
import { applyFunctionStep } from '../../rdd/steps.ts';
import type { Pair } from '../../rdd/user-function.ts';
import { forEachUnskipped, noneMalformed, skipMalformed, type Malformed } from './malformed.ts';
import { nextRuns, stateReader, type Run, type StateChange } from './state-runs.ts';
import { operatorOf, type KeyedStep, type NarrowStep } from './steps.ts';

/** The steps between two shuffles. The first stage receives the events, and each later one starts with a keyed step. */
export interface Stage {
  keyed?: KeyedStep;
  steps: NarrowStep[];
  /** The keyed step of the next stage, for which this one shuffles its output. */
  next?: KeyedStep;
}

/** Some of a batch's events: encoded, or rows of a table. */
export type EventChunk =
  { records: StoredRecords; start?: number } | { batch: Batch; schema: Schema; start: number; end: number };

export interface StageOutput {
  /** One for each partition of the next stage. The last stage has one. */
  buckets: StoredRecords[];
  state: Run[];
  /** How many leading runs of `state` are shared with the previous version. */
  kept: number;
  malformed: Malformed;
}

/** One task's input. */
interface StagePartition {
  chunks: EventChunk[];
  state: Run[];
  /** Identifies the batch and the partition, for `Math.random` and accumulators. */
  label: string;
}

function openChunk(task: TaskContext, chunk: EventChunk): Records {
  if ('records' in chunk) return readRecords(task, chunk.records, chunk.start);
  const read = rowReader(task.heap, chunk.batch, chunk.schema, task);
  let row = chunk.start;
  return () => (row < chunk.end ? read(row++) : END);
}

function readChunks(task: TaskContext, chunks: EventChunk[]): Records {
  const events = concatRecords(chunks, (chunk) => openChunk(task, chunk));
  return counted(task, events);
}

/** Returns the events that the step emits. As they are read, each key's new state is appended to `changes`. */
function updateKeys(task: TaskContext, step: KeyedStep, input: StagePartition, changes: StateChange[]): Records {
  const index = new KeyIndex();
  const groups: unknown[][] = [];
  // Chunks come in source order, so each key's values do too.
  const next = readChunks(task, input.chunks);
  for (let pair = next(); pair !== END; pair = next())
    (groups[index.indexOf((pair as Pair)[0])] ??= []).push((pair as Pair)[1]);
  if (groups.length === 0) return noRecords;
  const update = operatorOf(step).open(task, step.settings, input.label);
  const find = stateReader(task.heap, input.state);
  return flatMapRecords(countUp(groups.length), (slot) => {
    task.checkCancelled();
    const key = index.keys[slot as number];
    const text = canonicalText(key);
    const previous = find(text);
    const emitted: unknown[] = [];
    const state = update(key, groups[slot as number], previous, (event) => emitted.push(event));
    if (previous || state) changes.push([text, state]);
    return recordsOfArray(emitted);
  });
}

/** It never modifies the state that it is given, so a retry after a loss applies no event twice. */
export const stageTask = defineTask(
  'stream.stage',
  (task, { stage, partitions }: { stage: Stage; partitions: number }, input: StagePartition): StageOutput => {
    const { keyed, steps, next } = stage;
    const malformed = noneMalformed();
    const policy = skipMalformed(malformed);
    const changes: StateChange[] = [];
    let events = keyed ? updateKeys(task, keyed, input, changes) : readChunks(task, input.chunks);
    for (const step of steps) {
      if (step.kind === 'apply') events = applyFunctionStep(task, events, step, input.label, policy);
      else events = mapRecords(events, policy.guard(parseJson));
    }
    if (next) events = mapRecords(events, policy.guard(operatorOf(next).pairing(task, next.settings)));
    const buckets = Array.from({ length: next ? partitions : 1 }, () => ({ count: 0, writer: new ValueWriter(task) }));
    forEachUnskipped(events, (event) => {
      const bucket = buckets[next ? partitionOfKey((event as Pair)[0], partitions) : 0];
      bucket.writer.write(event);
      bucket.count++;
    });
    const { runs, kept } = nextRuns(task, input.state, changes);
    return {
      buckets: buckets.map(({ count, writer }) => ({ count, stream: writer.finish() })),
      state: runs,
      kept,
      malformed,
    };
  },
);

function parseJson(text: unknown): unknown {
  return JSON.parse(text as string);
}
