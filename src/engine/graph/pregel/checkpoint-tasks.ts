import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { Mail, SIDES, type State } from './state.ts';

export const copyTask = defineTask('pregel.copy', ({ heap }, _shared: undefined, own: { from: Slice; to: Slice }) => {
  heap.view(own.to as Slice<'u8'>).set(heap.view(own.from as Slice<'u8'>));
});

/** Fills a partition's mirrors from the masters, and throws away the messages that a lost superstep left there. */
export const resetMirrorsTask = defineTask('pregel.reset', (task, state: State, partition: EdgePartition): void => {
  const { heap } = task;
  for (const side of SIDES) {
    const { bases, mirrors, mail } = state.sides[side];
    const base = bases[task.partition];
    const vertices = heap.view(partition[side].vertices);
    if (mail) heap.view(mail.inbox.kinds).fill(Mail.none, base, base + vertices.length);
    state.program.reads[side].forEach((column, i) => {
      const [cells, mirror] = [heap.view(state.cells[column].numbers), heap.view(mirrors[i])];
      for (let local = 0; local < vertices.length; local++) mirror[base + local] = cells[vertices[local]];
    });
    task.rows += vertices.length;
  }
});
