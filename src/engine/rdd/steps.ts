import { KindlingError } from '../core/common/errors.ts';
import { formatBytes } from '../core/common/format.ts';
import type { TaskContext } from '../core/executor/task.ts';
import {
  cancellable,
  countUp,
  END,
  filterRecords,
  flatMapRecords,
  mapRecords,
  noRecords,
  recordsOfArray,
  type Records,
} from './records.ts';
import { uniformSampler, bernoulliSample, poissonSample } from './sampling.ts';
import { MAX_HELD_BYTES, SizeTracker } from './size-tracker.ts';
import { keyOrder, sortPartition } from './sort.ts';
import { addCallContext, asPair, returnedRecords, revive, showRecord, withRecordContext } from './user-function.ts';
import type { Call, Pair, Revived, UserFunction } from './user-function.ts';

export type FunctionStepKind = keyof typeof FUNCTION_STEPS;

export type JoinKind = 'inner' | 'left' | 'right' | 'full' | 'onlyLeft' | 'commonKeys';

/** A narrow step that calls no user function. */
export type BuiltInStep =
  | { kind: 'keys' | 'values' | 'asKey' | 'glom' }
  /** Record i of partition p is paired with `starts[p] + i * stride`. */
  | { kind: 'number'; starts: number[]; stride: number }
  | { kind: 'sample'; seed: number; low: number; high: number }
  | { kind: 'resample'; seed: number; mean: number }
  /** Keeps these positions of each partition, which are in ascending order. */
  | { kind: 'pick'; positions: Float64Array[] }
  | { kind: 'sort'; ascending: boolean }
  /** Turns the output of a cogroup into that of a join. */
  | { kind: 'join'; how: JoinKind };

/** A narrow step that calls a user's function. */
export type FunctionStep = { kind: 'apply'; how: FunctionStepKind; fn: UserFunction };

export type Step = (BuiltInStep & Call) | FunctionStep;

/** What becomes of an error from a step's function. An RDD's task fails, whereas a stream skips the event. */
export interface ErrorPolicy {
  guard: (work: (record: unknown) => unknown) => (record: unknown) => unknown;
  /** As `guard`, for work that returns an iterable of records. */
  guardIterable: (work: (record: unknown) => unknown) => (record: unknown) => Records;
}

/** A lazy iterable can throw after its function has returned, so each of its records is fetched under guard too. */
function guardExpansion(call: Call, expand: (record: unknown) => Records): (record: unknown) => Records {
  return withRecordContext(call, (record) => {
    const inner = expand(record);
    return () => {
      try {
        return inner();
      } catch (error) {
        throw addCallContext(error, call, () => `the record ${showRecord(record)}`);
      }
    };
  });
}

function failTask(call: Call): ErrorPolicy {
  return {
    guard: (work) => withRecordContext(call, work),
    guardIterable: (work) => guardExpansion(call, (record) => returnedRecords(work(record))),
  };
}

/** An iterator's `length` would otherwise be silently undefined. */
const NO_LENGTH = {
  get(): never {
    throw new KindlingError("A partition's records are an iterator, which has no length. Write [...records].length.");
  },
};

function overPartition(next: Records, call: Call, apply: (records: Iterable<unknown>) => unknown): Records {
  let latest: unknown = END;
  function* iterate(): Generator {
    for (let record = next(); record !== END; record = next()) yield (latest = record);
  }
  let output: Records | undefined;
  return () => {
    try {
      return (output ??= returnedRecords(apply(Object.defineProperty(iterate(), 'length', NO_LENGTH))))();
    } catch (error) {
      throw addCallContext(error, call, () =>
        latest === END ? 'a partition, before its first record' : `a partition, after the record ${showRecord(latest)}`,
      );
    }
  };
}

type OpenStep = (
  next: Records,
  fn: Revived,
  context: ErrorPolicy & { call: Call; partition: number | string },
) => Records;

const FUNCTION_STEPS = {
  map: (next, fn, { guard }) => mapRecords(next, guard(fn)),
  filter: (next, fn, { guard }) => filterRecords(next, guard(fn)),
  flatMap: (next, fn, { guardIterable }) => flatMapRecords(next, guardIterable(fn)),
  keyBy: (next, fn, { guard }) =>
    mapRecords(
      next,
      guard((record) => [fn(record), record]),
    ),
  /** For a custom partitioner: keys each pair by the function's result for its key, so that a shuffle places it there. */
  placeBy: (next, fn, { guard, call }) =>
    mapRecords(
      next,
      guard((record) => [fn(asPair(record, call)[0]), record]),
    ),
  mapValues: (next, fn, { guard, call }) =>
    mapRecords(
      next,
      guard((record) => [asPair(record, call)[0], fn((record as Pair)[1])]),
    ),
  flatMapValues: (next, fn, { call }) =>
    flatMapRecords(
      next,
      guardExpansion(call, (record) => {
        const [key, value] = asPair(record, call);
        return mapRecords(returnedRecords(fn(value)), (result) => [key, result]);
      }),
    ),
  mapPartitions: (next, fn, { call }) => overPartition(next, call, (records) => fn(records)),
  mapPartitionsWithIndex: (next, fn, { call, partition }) =>
    overPartition(next, call, (records) => fn(partition, records)),
  foreachPartition: (next, fn, { call }) => overPartition(next, call, (records) => (fn(records), [])),
} satisfies Record<string, OpenStep>;

/** Applies a step of an RDD or of a stream. `partition` seeds `Math.random` and identifies accumulator updates. */
export function applyFunctionStep(
  task: TaskContext,
  next: Records,
  { how, fn }: FunctionStep,
  partition: number | string,
  policy = failTask(fn),
): Records {
  const records = FUNCTION_STEPS[how](next, revive(task, fn, partition), { ...policy, call: fn, partition });
  // The source already polls for cancellation, but a step that produces records may produce them without end.
  return how === 'map' || how === 'filter' ? records : cancellable(task, records);
}

function glom(next: Records): unknown[] {
  const all: unknown[] = [];
  const held = new SizeTracker();
  for (let record = next(); record !== END; record = next()) {
    all.push(record);
    if (held.add(record) <= MAX_HELD_BYTES) continue;
    throw new KindlingError(
      `glom cannot make one array of over ${formatBytes(MAX_HELD_BYTES)}. Use more partitions, or mapPartitions.`,
    );
  }
  return all;
}

function pick(next: Records, positions: Float64Array): Records {
  let position = -1;
  let record: unknown;
  return mapRecords(countUp(positions.length), (i) => {
    for (; position < positions[i as number]; position++) record = next();
    return record;
  });
}

function joinGroups(how: JoinKind, group: unknown): Records {
  const [key, [left, right]] = group as [unknown, [unknown[], unknown[]]];
  if (how === 'commonKeys') return left.length > 0 && right.length > 0 ? recordsOfArray([key]) : noRecords;
  if (how === 'onlyLeft')
    return right.length > 0 ? noRecords : mapRecords(recordsOfArray(left), (value) => [key, value]);
  const lefts = left.length === 0 && (how === 'right' || how === 'full') ? [null] : left;
  const rights = right.length === 0 && (how === 'left' || how === 'full') ? [null] : right;
  return mapRecords(countUp(lefts.length * rights.length), (i) => [
    key,
    [lefts[Math.floor((i as number) / rights.length)], rights[(i as number) % rights.length]],
  ]);
}

export function applyStep(task: TaskContext, next: Records, step: Step, partition: number): Records {
  switch (step.kind) {
    case 'apply':
      return applyFunctionStep(task, next, step, partition);
    case 'keys':
      return mapRecords(next, (record) => asPair(record, step)[0]);
    case 'values':
      return mapRecords(next, (record) => asPair(record, step)[1]);
    case 'asKey':
      return mapRecords(next, (record) => [record, 1]);
    case 'glom':
      return mapRecords(countUp(1), () => glom(next));
    case 'number': {
      let position = 0;
      return mapRecords(next, (record) => [record, step.starts[partition] + step.stride * position++]);
    }
    case 'sample':
      return bernoulliSample(next, uniformSampler(step.seed, partition), step.low, step.high);
    case 'resample':
      return cancellable(task, poissonSample(next, uniformSampler(step.seed, partition), step.mean));
    case 'pick':
      return pick(next, step.positions[partition]);
    case 'sort':
      return cancellable(task, sortPartition(task, next, step, keyOrder(step.ascending)));
    case 'join':
      return cancellable(
        task,
        flatMapRecords(next, (group) => joinGroups(step.how, group)),
      );
  }
}
