// Exact percentiles of more values than fit in memory, in two passes. The first samples each sorted partition, which
// brackets each percentile between two values. The second keeps only what lies in a bracket, and counts the rest.
// After Munro and Paterson, "Selection and sorting with limited storage", 1980.
import { KindlingError } from '../../core/common/errors.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { packColumn, plain } from '../../data/columns/build.ts';
import { compareNumbers } from '../../data/columns/compare.ts';
import { concatSlices, sumOf, type Encoded } from '../../data/columns/concat.ts';
import { arrayOf, LONG, tupleOf } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray, GrowingArray } from '../../data/columns/scratch.ts';
import type { Batch, Column } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import type { AggregateCall, Bracket } from '../logical.ts';
import { fieldColumns } from '../vectors/group.ts';
import { nullsOf } from '../vectors/words.ts';
import { sequentialInts, withScratch, workspaceOf, zeroInts, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { flatten, joinLists, listsOf } from './lists.ts';
import { percentileOf } from './percentile.ts';

/** A bracket holds about one value in this many. */
const SAMPLES_PER_PARTITION = 512;

/** Each value stands for itself and those that come between it and the one before. */
interface Sample {
  values: Slice<'f64'>;
  weights: Slice<'i32'>;
}

/** A double that is in the same order as the value, or ties where it cannot tell two apart. */
function keyOf(value: Long): number {
  const key = Number(value);
  return Number.isNaN(key) ? Infinity : key;
}

function sampleColumn(space: Workspace, column: Column, rows: number): Sample {
  const [source, nulls] = [space.heap.view((column as Encoded<'plain'>).values), nullsOf(space, column)];
  const [keys] = allocateArray(space, 'f64', rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (!nulls?.[row]) keys[count++] = keyOf(source[row]);
  keys.subarray(0, count).sort();
  const size = Math.min(count, SAMPLES_PER_PARTITION);
  const [valueArray, values] = allocateArray(space, 'f64', size);
  const [weightArray, weights] = allocateArray(space, 'i32', size);
  for (let i = 0, start = 0; i < size; start += weightArray[i++]) {
    const end = Math.floor((count * (i + 1)) / size);
    valueArray[i] = keys[end - 1];
    weightArray[i] = end - start;
  }
  return { values, weights };
}

export const sampleColumns = defineTask('sql.sampleRanks', (task, _: undefined, { rows, columns }: Batch) => {
  task.rows = rows;
  return columns.map((column) => withScratch(workspaceOf(task), (space) => sampleColumn(space, column, rows)));
});

/** Values with weights, in order. */
interface Ranked {
  total: number;
  /** The position of the one that has this rank, counting from 0. */
  at(rank: number): number;
}

function rankedBy(space: Workspace, weights: ArrayLike<number>, compare: (a: number, b: number) => number): Ranked {
  const order = sequentialInts(space, weights.length).sort(compare);
  const [ends] = allocateArray(space, 'f64', order.length);
  let total = 0;
  for (let i = 0; i < order.length; i++) ends[i] = total += Math.abs(weights[order[i]]);
  return { total, at: (rank) => order[ends.findIndex((end) => end > rank)] };
}

/** For one column, the bracket of each of its `fractions`. */
export const findBrackets = defineTask(
  'sql.findBrackets',
  (task, { samples }: { samples: Sample[][] }, fractions: number[]): Bracket[] => {
    const own = samples.map((columns) => columns[task.partition]);
    const values = task.heap.view(
      concatSlices(
        task,
        own.map((sample) => sample.values),
        'f64',
      ),
    );
    const weights = task.heap.view(
      concatSlices(
        task,
        own.map((sample) => sample.weights),
        'i32',
      ),
    );
    const ranked = rankedBy(workspaceOf(task), weights, (a, b) => compareNumbers(values[a], values[b]));
    // A partition may have fewer than one weight's worth of values below any value, beyond those that its sample shows.
    const slack = sumOf(own.map((sample) => task.heap.view(sample.weights).reduce((a, b) => Math.max(a, b), 0)));
    return fractions.map((fraction) => {
      // Each way to round or interpolate a percentile needs only ranks that are within two of this.
      const rank = fraction * ranked.total;
      const [first, last] = [Math.floor(rank) - 2 - slack, Math.ceil(rank) + 2];
      return [
        first < 0 ? -Infinity : values[ranked.at(first)],
        last >= ranked.total ? Infinity : values[ranked.at(last)],
      ];
    });
  },
);

/** The ends of the brackets in order, where those that overlap are one. */
function cutsOf(brackets: readonly Bracket[]): number[] {
  const cuts: number[] = [];
  for (const [low, high] of brackets.toSorted((a, b) => compareNumbers(a[0], b[0]))) {
    if (cuts.length > 0 && low <= cuts.at(-1)!) cuts[cuts.length - 1] = Math.max(high, cuts.at(-1)!);
    else cuts.push(low, high);
  }
  return cuts;
}

/** One row stands for all that equal a cut, or lie between the same two brackets. The latter has a negative weight. */
function weighRows(space: Workspace, column: Column, cuts: number[]): Column {
  const [source, nulls] = [space.heap.view((column as Encoded<'plain'>).values), nullsOf(space, column)];
  const kept = new GrowingArray(space, 'i32');
  let count = 0;
  // An even slot is for the gap before a cut, and an odd one for the cut itself.
  const [sizes, lastRows] = [0, 1].map(() => zeroInts(space, 2 * cuts.length + 1));
  for (let row = 0; row < source.length; row++) {
    if (nulls?.[row]) continue;
    const key = keyOf(source[row]);
    let cut = 0;
    while (cut < cuts.length && cuts[cut] < key) cut++;
    const isCut = Object.is(source[row], cuts[cut]);
    if (!isCut && (cut % 2 === 1 || key === cuts[cut])) kept.reserve(count + 1)[count++] = row;
    else {
      const slot = 2 * cut + (isCut ? 1 : 0);
      sizes[slot]++;
      lastRows[slot] = row;
    }
  }
  const slots = [...sizes.keys()].filter((slot) => sizes[slot] > 0);
  const rows = kept.reserve(count + slots.length).subarray(0, count + slots.length);
  const [weightArray, weights] = allocateArray(space, 'i32', rows.length);
  weightArray.fill(1);
  slots.forEach((slot, i) => {
    rows[count + i] = lastRows[slot];
    weightArray[count + i] = slot % 2 === 1 ? sizes[slot] : -sizes[slot];
  });
  return { encoding: 'struct', fields: [gather(space, column, rows), plain(weights)] };
}

function resultOf(
  ranked: (rank: number) => Long,
  count: number,
  { attribute, percentiles }: AggregateCall,
): Long | Long[] {
  const { fractions, exact, descending } = percentiles!;
  const inOrder = (rank: number): Long => ranked(descending ? count - 1 - rank : rank);
  const found = fractions.map((fraction) => percentileOf(inOrder, count, fraction, exact));
  return attribute.type.kind === 'array' ? found : found[0];
}

/** The second pass, for an aggregate with no keys. */
export const bracketedPercentile: Aggregator = {
  stateType: ({ args }) => arrayOf(tupleOf(args[0].type, LONG)),
  reduce(space, _groups, [value], { percentiles }) {
    const weighed = weighRows(space, value.column, cutsOf(percentiles!.brackets!));
    const [, weights] = (weighed as Encoded<'struct'>).fields as Encoded<'plain'>[];
    return listsOf(space, { ids: zeroInts(space, weights.values.length), count: 1 }, weighed);
  },
  combine: joinLists,
  merge(space, groups, states, call) {
    const [value, weight] = fieldColumns(flatten(space, groups, states)[1]);
    const valueAt = valueReader(space.heap, value.column, value.type) as (row: number) => Long;
    const weights = space.heap.view((weight.column as Encoded<'plain'>).values) as Int32Array;
    const ranked = rankedBy(space, weights, (a, b) => compareNumbers(valueAt(a), valueAt(b)));
    const valueOfRank = (rank: number): Long => {
      const row = ranked.at(rank);
      if (weights[row] > 0) return valueAt(row);
      throw new KindlingError('A percentile of this many rows reads them twice, and they changed in between.');
    };
    return packColumn(space, call.attribute.type, [
      ranked.total > 0 ? resultOf(valueOfRank, ranked.total, call) : null,
    ]);
  },
};
