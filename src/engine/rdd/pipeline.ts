import { KindlingError } from '../core/common/errors.ts';
import type { Lazy } from '../core/driver/dataset.ts';
import { countBytesRead, type TaskContext } from '../core/executor/task.ts';
import { rowReader } from '../data/columns/read.ts';
import { countColumnRead } from '../data/columns/size.ts';
import type { Batch, Schema } from '../data/columns/types.ts';
import { countedPackets } from './packets.ts';
import {
  cancellable,
  concatRecords,
  counted,
  countUp,
  END,
  flatMapRecords,
  mapRecords,
  readInput,
  readRecords,
  recordsOf,
  storeRecords,
  type Records,
  type StoredRecords,
} from './records.ts';
import { fetchBuckets, groupByKey, mergeByKey, readBuckets, reviveMerging, writeByKey } from './shuffle.ts';
import type { Bucket, KeyedWrite, MapOutput } from './shuffle.ts';
import { keyOrder, mergeRuns, type SortedRuns } from './sort.ts';
import { applyStep, type Step } from './steps.ts';
import type { Call } from './user-function.ts';

/** What a stage's tasks share: where records come from, and the narrow steps that they then pass through. */
export interface Pipeline {
  source: Source;
  steps: Step[];
}

/** One input of a keyed step: either shuffled, or already partitioned by key and so computed in the same task. */
export type Side = { outputs: MapOutput[] } | { pipeline: Pipeline };

export type Source =
  | { kind: 'stored'; isPacked?: boolean }
  | { kind: 'range'; step: number }
  | { kind: 'file'; format: string }
  | { kind: 'table'; schema: Schema }
  /** A union or a coalesce. */
  | { kind: 'concat'; parents: Pipeline[] }
  | { kind: 'cartesian' | 'zip'; parents: Pipeline[]; call: Call }
  /** See `defineSource`. */
  | { kind: 'packets'; name: string; options: unknown; parents: Pipeline[] }
  | { kind: 'roundRobin'; outputs: MapOutput[] }
  | { kind: 'keyed'; sides: Side[]; how: KeyedWrite; grouped: boolean }
  | { kind: 'sorted'; outputs: SortedRuns[]; bounds: StoredRecords; ascending: boolean };

/** One partition of a pipeline. Which fields are set depends on the kind of its source. */
export interface Split {
  /** The partition's index in its own RDD. In a union, this differs from the task's. */
  index: number;
  stored?: StoredRecords;
  /** For `stored`, a position in the stream; for `range`, the first number. */
  start?: number;
  count?: number;
  /** A split of a file, which only its format's reader understands. */
  file?: unknown;
  /** The length of that split. */
  fileBytes?: number;
  batch?: Batch;
  /** The parents' partitions that it reads. */
  parts?: { parent: number; split: Split }[];
}

type FileReader<FileSplit> = (task: TaskContext, split: FileSplit) => Promise<Iterable<unknown>>;

const fileReaders = new Map<string, FileReader<never>>();

/** Registers the reader of a file format, and returns the source that uses it. */
export function defineFileFormat<FileSplit>(format: string, read: FileReader<FileSplit>): Source {
  fileReaders.set(format, read);
  return { kind: 'file', format };
}

type PacketReader<Options> = (
  task: TaskContext,
  options: Options,
  split: Split,
  parents: Records[],
) => Records | Promise<Records>;

const packetReaders = new Map<string, PacketReader<never>>();

/** Registers a source of packets for Python. It counts the rows that it reads, unless they are its parents'. */
export function defineSource<Options>(
  name: string,
  read: PacketReader<Options>,
): (options: Lazy<Options>, parents?: Lazy<Pipeline>[]) => Lazy<Source> {
  packetReaders.set(name, read);
  return (options, parents = []) => ({ kind: 'packets', name, options, parents });
}

/** Whether its records are Python's packets. */
export function isPacked(source: Source): boolean {
  if (source.kind === 'concat') return source.parents.some((parent) => isPacked(parent.source));
  return source.kind === 'packets' || (source.kind === 'stored' && source.isPacked === true);
}

/** These give the very records that they read. The others' input is counted by their parents, or as it is fetched. */
const DIRECT_SOURCES = new Set<Source['kind']>(['stored', 'range', 'file', 'table', 'sorted']);

/** Lazy, except that files are read up front, since `Records` is synchronous. */
export async function openPipeline(task: TaskContext, { source, steps }: Pipeline, split: Split): Promise<Records> {
  const watched = !DIRECT_SOURCES.has(source.kind) ? cancellable : isPacked(source) ? countedPackets : counted;
  let records = watched(task, await openSource(task, source, split));
  for (const step of steps) records = applyStep(task, records, step, split.index);
  return records;
}

async function openSource(task: TaskContext, source: Source, split: Split): Promise<Records> {
  const { index, start = 0, count = 0 } = split;
  switch (source.kind) {
    case 'stored':
      return readInput(task, split.stored!, start);
    case 'range':
      return mapRecords(countUp(count), (i) => start + (i as number) * source.step);
    case 'file':
      return recordsOf(await fileReaders.get(source.format)!(task, split.file as never));
    case 'table':
      for (const column of split.batch!.columns) countColumnRead(task, column);
      return mapRecords(
        countUp(split.batch!.rows),
        rowReader(task.heap, split.batch!, source.schema, task) as () => unknown,
      );
    case 'concat':
      return concatRecords(await openParts(task, source.parents, split), (records) => records);
    case 'cartesian':
      return cartesian(task, await openParts(task, source.parents, split));
    case 'zip':
      return zip(await openParts(task, source.parents, split), source.call, index);
    case 'packets':
      return packetReaders.get(source.name)!(
        task,
        source.options as never,
        split,
        await openParts(task, source.parents, split),
      );
    case 'roundRobin':
      return readBuckets(task, fetchBuckets(task, source.outputs, index), false);
    case 'keyed':
      return openKeyed(task, source, split);
    case 'sorted':
      return mergeRuns(task, source, index, keyOrder(source.ascending), (bytes) => countBytesRead(task, bytes));
  }
}

async function openParts(task: TaskContext, parents: Pipeline[], { parts = [] }: Split): Promise<Records[]> {
  const opened: Records[] = [];
  for (const { parent, split } of parts) {
    const records = await openPipeline(task, parents[parent], split);
    // An open file split is one long string on the JavaScript heap, and a coalesce may open thousands, so each is
    // stored.
    opened.push(parts.length > 2 && readsFile(split) ? readRecords(task, storeRecords(task, records)) : records);
  }
  return opened;
}

function readsFile({ file, parts = [] }: Split): boolean {
  return file !== undefined || parts.some(({ split }) => readsFile(split));
}

async function openKeyed(task: TaskContext, source: Source & { kind: 'keyed' }, split: Split): Promise<Records> {
  const { index: partition, parts = [] } = split;
  const { how, grouped } = source;
  const sides: Bucket[][] = [];
  for (const [position, side] of source.sides.entries()) {
    if ('outputs' in side) {
      sides.push(fetchBuckets(task, side.outputs, partition));
      continue;
    }
    const records = await openPipeline(task, side.pipeline, parts.find(({ parent }) => parent === position)!.split);
    // Written as a shuffle with one bucket, so that it too can be grouped in passes.
    sides.push([{ output: writeByKey(task, records, { buckets: 1, partition, how }), index: 0 }]);
  }
  if (grouped) return groupByKey(task, sides, how);
  if (!how.combiner) return readBuckets(task, sides[0], true);
  return mergeByKey(task, sides[0], how, reviveMerging(task, how.combiner.merge, `reduce side ${partition}`));
}

function cartesian(task: TaskContext, [left, right]: Records[]): Records {
  let stored: StoredRecords | undefined;
  return flatMapRecords(left, (first) =>
    mapRecords(readRecords(task, (stored ??= storeRecords(task, right))), (second) => [first, second]),
  );
}

function zip([left, right]: Records[], { site }: Call, partition: number): Records {
  return () => {
    const pair = [left(), right()];
    if (!pair.includes(END)) return pair;
    if (pair[0] === pair[1]) return END;
    throw new KindlingError(
      `zip needs partitions of equal length, but those numbered ${partition} differ. Join on zipWithIndex instead.`,
      { site },
    );
  };
}
