import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineLoop } from '../../../../src/engine/core/executor/loop.ts';
import { defineTask } from '../../../../src/engine/core/executor/task.ts';
import { subslice } from '../../../../src/engine/core/memory/slice.ts';

// Small operators that use every way of running a stage, and whose answers a plain loop can check.

const MODULUS = 10_007;

const countUp = defineTask('toy.countUp', (task, length) => {
  const roomy = task.allocate('i32', length + 256);
  const values = task.heap.view(roomy);
  for (let i = 0; i < length; i++) values[i] = task.partition * length + i;
  return subslice(roomy, 0, length);
});

export const numbers = defineOperator('toy.numbers', (job, _inputs, { partitions, length, retention = 'kept' }) =>
  job.dataset({ name: 'Numbers', task: countUp, shared: length, partitions, retention }),
);

export function plainNumbers({ partitions, length }) {
  return Array.from({ length: partitions }, (_, p) => Array.from({ length }, (_, i) => p * length + i));
}

const redeal = defineTask('toy.redeal', (task, { inputs, partitions }) => {
  const mine = plainRedeal(
    inputs.map((slice) => [...task.heap.view(slice)]),
    partitions,
  )[task.partition];
  const output = task.allocate('i32', mine.length);
  task.heap.view(output).set(mine);
  return output;
});

export const shuffled = defineOperator('toy.shuffled', async (job, [input], { partitions, retention }) => {
  const shared = { inputs: await job.lower(input), partitions };
  return job.dataset({ name: 'Shuffle', task: redeal, shared, partitions, retention });
});

export function plainRedeal(inputs, partitions) {
  const values = inputs.flat().map((value) => (value * 31 + 7) % MODULUS);
  return Array.from({ length: partitions }, (_, p) => values.filter((value) => value % partitions === p));
}

const fold = (start, values) => values.reduce((total, value) => (total * 3 + value) % MODULUS, start);

function takeStep(task, { from, to }, own) {
  const previous = task.heap.view(from);
  const start = from.offset === to.offset ? previous[task.partition] : fold(0, previous);
  task.heap.view(to)[task.partition] = fold(start, task.heap.view(own));
}

const step = defineTask('toy.step', takeStep);

const steps = defineLoop('toy.steps', {
  phases: {
    step(task, { input, buffers }, { round }) {
      takeStep(task, { from: buffers[round % 2], to: buffers[(round + 1) % 2] }, input[task.partition]);
    },
  },
  next(turn, { input, rounds }, state) {
    if (turn.finished) state.round++;
    return state.round < rounds ? { phase: 'step', tasks: input.length } : undefined;
  },
});

async function iterate(procedure, { input, rounds, inPlace, onExecutors }) {
  let from = await procedure.zeros('i32', input.blocks.length);
  let to = inPlace ? from : procedure.allocate('i32', from.length);
  if (onExecutors) {
    const shared = { input, rounds, buffers: [from, to] };
    const stages = { step: { name: 'Step', repeatable: !inPlace } };
    const { round } = await procedure.loop({ loop: steps, shared, state: { round: 0 }, stages, maxTasks: from.length });
    return shared.buffers[round % 2];
  }
  for (let round = 0; round < rounds; round++) {
    const partitions = input.blocks;
    await procedure.stage({ name: 'Step', task: step, shared: { from, to }, partitions, repeatable: !inPlace });
    [from, to] = [to, from];
  }
  return from;
}

export const iterated = defineOperator('toy.iterated', async (job, [input], options) => [
  job.procedure('Iterate', iterate, { input: await job.lower(input), ...options }),
]);

export function plainIterate(inputs, { rounds, inPlace }) {
  let state = inputs.map(() => 0);
  for (let round = 0; round < rounds; round++) {
    state = inputs.map((values, p) => fold(inPlace ? state[p] : fold(0, state), values));
  }
  return [state];
}

const fail = defineTask('toy.fail', (task, failing) => {
  task.allocate('u8', 1000);
  if (failing.includes(task.partition)) throw new Error(`Partition ${task.partition} is bad.`);
});

export const failing = defineOperator('toy.failing', (job, _inputs, { partitions, bad }) =>
  job.dataset({ name: 'Fail', task: fail, shared: bad, partitions }),
);

export function collect(session, plan) {
  return session.run(plan, (slices, heap) => slices.map((slice) => [...heap.view(slice)]));
}
