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
import { drawsFor, keepBetween, repeatAtRandom } from './sampling.ts';
import { MAX_HELD_BYTES, SizeTracker } from './size-tracker.ts';
import { keyOrder, sortPartition } from './sort.ts';
import {
  asPair,
  blameCall,
  returnedRecords,
  revive,
  showingRecord,
  showRecord,
  type Call,
  type Pair,
  type Revived,
  type UserFunction,
} from './user-function.ts';

export type FunctionStepKind = keyof typeof FUNCTION_STEPS;

export type JoinKind = 'inner' | 'left' | 'right' | 'full' | 'onlyLeft' | 'commonKeys';

/** A narrow step that needs no function of the user's. */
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

export type Step = (BuiltInStep & Call) | { kind: 'apply'; how: FunctionStepKind; fn: UserFunction };

/** Errors of a lazy iterable come after its function has returned, so each of its records is fetched under guard too. */
function expanding(call: Call, expand: (record: unknown) => Records): (record: unknown) => Records {
  return showingRecord(call, (record) => {
    const inner = expand(record);
    return () => {
      try {
        return inner();
      } catch (error) {
        throw blameCall(error, call, () => `the record ${showRecord(record)}`);
      }
    };
  });
}

/** Left alone, it would be undefined without a word. */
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
      throw blameCall(error, call, () =>
        latest === END ? 'a partition, before its first record' : `a partition, after the record ${showRecord(latest)}`,
      );
    }
  };
}

type FunctionStep = (next: Records, fn: Revived, call: Call, partition: number) => Records;

const FUNCTION_STEPS = {
  map: (next, fn, call) => mapRecords(next, showingRecord(call, fn)),
  filter: (next, fn, call) => filterRecords(next, showingRecord(call, fn)),
  keyBy: (next, fn, call) =>
    mapRecords(
      next,
      showingRecord(call, (record) => [fn(record), record]),
    ),
  /** Keys each pair by what the function makes of its key, for a shuffle to place it by. */
  placeBy: (next, fn, call) =>
    mapRecords(
      next,
      showingRecord(call, (record) => [fn(asPair(record, call)[0]), record]),
    ),
  flatMap: (next, fn, call) =>
    flatMapRecords(
      next,
      expanding(call, (record) => returnedRecords(fn(record))),
    ),
  mapValues: (next, fn, call) =>
    mapRecords(
      next,
      showingRecord(call, (record) => [asPair(record, call)[0], fn((record as Pair)[1])]),
    ),
  flatMapValues: (next, fn, call) =>
    flatMapRecords(
      next,
      expanding(call, (record) => {
        const [key, value] = asPair(record, call);
        return mapRecords(returnedRecords(fn(value)), (made) => [key, made]);
      }),
    ),
  mapPartitions: (next, fn, call) => overPartition(next, call, (records) => fn(records)),
  mapPartitionsWithIndex: (next, fn, call, partition) => overPartition(next, call, (records) => fn(partition, records)),
  foreachPartition: (next, fn, call) => overPartition(next, call, (records) => (fn(records), [])),
} satisfies Record<string, FunctionStep>;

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
    case 'apply': {
      const records = FUNCTION_STEPS[step.how](next, revive(task, step.fn, partition), step.fn, partition);
      // The source is polled already, but a step that makes records may make them without end.
      return step.how === 'map' || step.how === 'filter' ? records : cancellable(task, records);
    }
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
      return keepBetween(next, drawsFor(step.seed, partition), step.low, step.high);
    case 'resample':
      return cancellable(task, repeatAtRandom(next, drawsFor(step.seed, partition), step.mean));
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
