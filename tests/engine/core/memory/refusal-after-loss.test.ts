import { expect, test } from 'vitest';
import type { Block } from '../../../../src/engine/core/driver/dataset.ts';
import type { Procedure } from '../../../../src/engine/core/driver/job.ts';
import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineTask } from '../../../../src/engine/core/executor/task.ts';
import type { Slice } from '../../../../src/engine/core/memory/slice.ts';
import { Simulation } from '../../../support/simulation.ts';

const BUDGET = 2 ** 24;
const MOST_OF_BUDGET = 0.625 * BUDGET;

const makeInput = defineTask('loss.make', (task, _shared: undefined) => {
  task.free(task.allocate('u8', MOST_OF_BUDGET));
  const slice = task.allocate('u8', 1);
  task.heap.view(slice)[0] = 7;
  return slice;
});

const readInput = defineTask('loss.read', (task, input: Slice<'u8'>) => task.heap.view(input)[0]);

let onStateAllocated: () => void;

async function readBesideState(procedure: Procedure, input: Block<Slice<'u8'>>) {
  procedure.allocate('u8', MOST_OF_BUDGET);
  onStateAllocated();
  return (await procedure.stage({ name: 'Read', task: readInput, shared: input, partitions: 1 }))[0];
}

/** Its input can be made before its state, but not beside it. */
const fitsOnlyInOrder = defineOperator('loss.job', async (job, _inputs: [], _options: undefined) => {
  const [input] = job.dataset({ name: 'Make', task: makeInput, shared: undefined, partitions: 1 }).blocks;
  await job.summarize(input);
  return job.procedure('Read beside the state', readBesideState, input);
});

test.each([
  { losses: 1, outcome: /^7$/, attempts: 2 },
  { losses: 3, outcome: /needs another 10.* MiB/, attempts: 2 },
])('a job with no room to remake what it lost starts over once (losses: $losses)', async (expected) => {
  const simulation = new Simulation({ executors: 1, memory: BUDGET });
  let attempts = 0;
  onStateAllocated = () => {
    if (attempts++ < expected.losses) simulation.kill(simulation.lastExecutorId);
  };

  const outcome = await simulation.run(() => simulation.session.run(fitsOnlyInOrder([], undefined))).catch(String);

  expect(String(outcome)).toMatch(expected.outcome);
  expect(attempts).toBe(expected.attempts);
  expect(simulation.leakedBytes()).toBe(0);
});
