import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { numbersOf } from '../columns/read.ts';
import { countColumnRead } from '../columns/size.ts';
import type { Batch, Column } from '../columns/types.ts';
import type { IdPartition } from './id-statistics.ts';

const ENTRIES_PER_TASK = 2 ** 18;

/** An id's index is `indices[id - min]`, which is -1 for an integer that is no id. */
export interface DirectLookup {
  method: 'direct';
  min: number;
  indices: Slice<'i32'>;
}

interface Marks {
  min: number;
  present: Slice<'u8'>;
}

const markIds = defineTask('ids.mark', (task, { min, present }: Marks, partition: IdPartition<Batch>): void => {
  task.rows = partition.batch.rows;
  countColumnRead(task, partition.batch.columns[partition.column]);
  if (partition.batch.rows === 0) return;
  const values = numbersOf(task.heap, partition.batch.columns[partition.column]);
  const marks = task.heap.view(present);
  for (let row = 0; row < values.length; row++) {
    const entry = (values[row] - min) | 0;
    // Reading before writing keeps executors from invalidating each other's cache lines.
    if (marks[entry] === 0) marks[entry] = 1;
  }
});

const countMarks = defineTask('ids.count', (task, _shared: undefined, present: Slice<'u8'>): number => {
  const marks = task.heap.view(present);
  let count = 0;
  for (let entry = 0; entry < marks.length; entry++) count += marks[entry];
  return count;
});

interface Numbering extends Marks {
  indices: Slice<'i32'>;
  ids: Slice<'i32' | 'f64'>;
}

const numberMarks = defineTask(
  'ids.number',
  (task, shared: Numbering, { start, end, firstIndex }: { start: number; end: number; firstIndex: number }): void => {
    const marks = task.heap.view(shared.present);
    const indices = task.heap.view(shared.indices);
    const ids = task.heap.view(shared.ids);
    let index = firstIndex;
    for (let entry = start; entry < end; entry++) {
      indices[entry] = marks[entry] ? index : -1;
      if (marks[entry]) ids[index++] = shared.min + entry;
    }
    task.rows = index - firstIndex;
  },
);

/** Indexes dense integers, with one entry for each of the `span` integers from `min`. */
export async function indexByDirectTable(
  procedure: Procedure,
  partitions: IdPartition[],
  { min, span, encoding }: { min: number; span: number; encoding: 'i32' | 'f64' },
): Promise<{ count: number; ids: Column; lookup: DirectLookup }> {
  const present = await procedure.zeros('u8', span);
  await procedure.stage({ name: 'Mark the ids', task: markIds, shared: { min, present }, partitions });

  const ranges = Array.from({ length: Math.ceil(span / ENTRIES_PER_TASK) }, (_, i) => ({
    start: i * ENTRIES_PER_TASK,
    end: Math.min(span, (i + 1) * ENTRIES_PER_TASK),
  }));
  const counts = await procedure.stage({
    name: 'Count the ids',
    task: countMarks,
    shared: undefined,
    partitions: ranges.map(({ start, end }) => subslice(present, start, end)),
  });
  let count = 0;
  const numbered = ranges.map((range, i) => ({ ...range, firstIndex: (count += counts[i]) - counts[i] }));

  const indices = procedure.allocate('i32', span);
  const ids = procedure.allocate(encoding, count);
  const shared = { min, present, indices, ids };
  await procedure.stage({ name: 'Number the ids', task: numberMarks, shared, partitions: numbered });
  return { count, ids: { encoding: 'plain', values: ids }, lookup: { method: 'direct', min, indices } };
}
