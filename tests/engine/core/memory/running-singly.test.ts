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
const copyInput = defineTask('singly.copy', (task, _shared: undefined, input: Slice<'u8'>) =>
  task.allocate('u8', input.length),
);

const copied = defineOperator('singly.copied', (job, _inputs: [], _options: undefined) => {
  const { blocks } = job.dataset({ name: 'Make', task: makeInput, shared: undefined, partitions: PARTITIONS });
  return job.dataset({ name: 'Copy', task: copyInput, shared: undefined, partitions: blocks });
});

test.each([1, 2, 3])(
  'tasks that run singly for lack of memory evict no input that is still to be read (seed %i)',
  async (seed) => {
    const simulation = new Simulation({ seed, memory: 12 * MIB });
    await simulation.run(() => simulation.session.run(copied([], undefined), () => {}));
    const attemptsOf = (stage: string) =>
      simulation.log.jobs[0].stages.flatMap(({ name, tasks }) => (name === stage ? tasks : []));
    expect(attemptsOf('Copy').map(({ status }) => status)).toContain('failed');
    expect(attemptsOf('Make')).toHaveLength(PARTITIONS);
  },
);
