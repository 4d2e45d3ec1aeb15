import { expect, test } from 'vitest';
import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineTask } from '../../../../src/engine/core/executor/task.ts';
import type { Slice } from '../../../../src/engine/core/memory/slice.ts';
import { Simulation } from '../../../support/simulation.ts';

const MIB = 2 ** 20;
const PARTITIONS = 8;

/** Later partitions are larger and so are read first. The inputs that are still to be read are then the oldest. */
const makeInput = defineTask('singly.make', (task, _shared: undefined) =>
  task.allocate('u8', MIB + 1024 * task.partition),
);
const copyInput = defineTask('singly.copy', (task, readers: number, input: Slice<'u8'>) =>
  task.allocate('u8', input.length / readers),
);

/** Each input is divided among `readers` tasks. */
const copied = defineOperator('singly.copied', (job, _inputs: [], readers: number) => {
  const { blocks } = job.dataset({ name: 'Make', task: makeInput, shared: undefined, partitions: PARTITIONS });
  const partitions = Array.from({ length: readers }, () => blocks).flat();
  return job.dataset({ name: 'Copy', task: copyInput, shared: readers, partitions });
});

test.each([
  { seed: 1, executors: 2, readers: 1 },
  { seed: 2, executors: 2, readers: 1 },
  { seed: 3, executors: 1, readers: 1 },
  { seed: 4, executors: 2, readers: 2 },
  { seed: 5, executors: 1, readers: 2 },
])(
  'tasks that run singly for lack of memory evict no input that is still to be read (%o)',
  async ({ readers, ...cluster }) => {
    const simulation = new Simulation({ ...cluster, memory: readers === 1 ? 12 * MIB : 14 * MIB });
    await simulation.run(() => simulation.session.run(copied([], readers), () => {}));
    const attemptsOf = (stage: string) =>
      simulation.log.jobs[0].stages.flatMap(({ name, tasks }) => (name === stage ? tasks : []));
    expect(attemptsOf('Copy').map(({ status }) => status)).toContain('failed');
    expect(attemptsOf('Make')).toHaveLength(PARTITIONS);
  },
);
