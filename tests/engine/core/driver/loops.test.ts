import { describe, expect, test } from 'vitest';
import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineLoop } from '../../../../src/engine/core/executor/loop.ts';
import { tasksLeftToOthers } from '../../../../src/engine/core/scheduler/priority.ts';
import { Simulation } from '../../../support/simulation.ts';
import { collect, numbers, plainNumbers } from './toy-operators.ts';

const tasksInRound = (round, widest) => 1 + ((round * 7) % widest);

/** Sums the numbers of all its tasks. Its options say what else they do. */
const counting = defineLoop('toy.counting', {
  phases: {
    count(task, { bad = [], isTalkative, scratchBytes = 0, growth = 0 }, { round }) {
      const { partition } = task;
      task.allocate('u8', scratchBytes + round * growth);
      task.rows = partition;
      if (round === 2 && bad.includes(partition)) throw new Error(`Partition ${partition} is bad.`);
      if (isTalkative) {
        task.printout.add(() => `${round}/${partition}`);
        task.accumulatorUpdates.push({ accumulator: 1, source: `${round}/${partition}`, additions: 1, value: 1 });
      }
      return [partition];
    },
  },
  next(turn, { rounds, widest, failsAfter }, state) {
    if (turn.finished) {
      state.sum += turn.total(0);
      turn.reportIteration(++state.round, { sum: state.sum, über: -Infinity });
    }
    if (state.round === failsAfter) throw new Error('It diverged.');
    return state.round < rounds ? { phase: 'count', tasks: tasksInRound(state.round, widest) } : undefined;
  },
});

const stages = { count: { name: 'Count' } };
const count = (procedure, shared) =>
  procedure.loop({ loop: counting, shared, state: { round: 0, sum: 0 }, stages, maxTasks: shared.widest });
const counted = defineOperator('toy.counted', (job, _inputs, options) => job.procedure('Count', count, options));

const tasksOf = ({ rounds, widest }) =>
  Array.from({ length: rounds }, (_, round) => Array.from({ length: tasksInRound(round, widest) }, (_, p) => p));
const sumOf = (rounds) => rounds.flat().reduce((a, b) => a + b, 0);

function start(settings, kills = 0) {
  const simulation = new Simulation({ executors: 3, ...settings });
  simulation.killsLeft = kills;
  const submit = (options, run) => simulation.session.engine.submit(counted([], options), { run });
  return { simulation, submit, run: (options) => simulation.run(() => submit(options)) };
}

test.each([0, 3])('the log has every stage, task and round, with %i executors lost', async (kills) => {
  const options = { rounds: 30, widest: 9 };
  const expected = tasksOf(options);
  for (let seed = 1; seed <= 20; seed++) {
    const { simulation, run } = start({ seed }, kills);
    expect((await run(options)).value).toEqual({ round: 30, sum: sumOf(expected) });
    const [job] = simulation.log.jobs;
    const succeeded = job.stages.map(({ tasks }) => tasks.filter(({ status }) => status === 'succeeded'));
    expect(succeeded.map((tasks) => tasks.map(({ rows }) => rows).sort((a, b) => a - b))).toEqual(expected);
    expect(job.stages.map(({ parents }) => parents)).toEqual(expected.map((_, i) => (i > 0 ? [i - 1] : [])));
    expect(job.groups).toHaveLength(1);
    expect(job.work.retried).toBe(job.work.lost);
    expect(job.iterations.map(({ iteration, figures }) => [iteration, figures])).toEqual(
      expected.map((_, i) => [i + 1, { sum: sumOf(expected.slice(0, i + 1)), über: -Infinity }]),
    );
    const outside = job.stages.filter(({ start, end }, i) => succeeded[i].some((t) => t.start < start || t.end > end));
    expect(outside).toEqual([]);
    expect(simulation.kills).toBe(kills);
    expect(simulation.leakedBytes()).toBe(0);
  }
});

test('a journal that fills up loses nothing, and needs few messages', async () => {
  const { simulation, run } = start({ executors: 1 });
  const timing = { now: () => simulation.now, maxMilliseconds: Infinity };
  simulation.executors.get(1).executor.timing = timing;
  const options = { rounds: 1500, widest: 12 };
  expect((await run(options)).value.sum).toBe(sumOf(tasksOf(options)));
  expect(simulation.log.jobs[0].work).toMatchObject({ stages: 1500, tasksDone: tasksOf(options).flat().length });
  expect(simulation.messages).toBeGreaterThan(2);
  expect(simulation.messages).toBeLessThan(10);
});

test('a loop waits while the log is far behind', async () => {
  const { simulation, submit } = start({});
  const options = { rounds: 100, widest: 4 };
  const stagesAt = (time) =>
    new Promise((resolve) => simulation.after(time, () => resolve(simulation.log.jobs[0].work.stages)));
  const [{ value }, early, late] = await simulation.run(() => {
    simulation.logBacklog = new Promise((resolve) =>
      simulation.after(5000, () => resolve((simulation.logBacklog = undefined))),
    );
    return Promise.all([submit(options), stagesAt(1000), stagesAt(4000)]);
  });
  expect(early).toBeLessThan(options.rounds);
  expect(late).toBe(early);
  expect(value.sum).toBe(sumOf(tasksOf(options)));
});

test('scratch memory that earlier stages have freed does not count against a later one', async () => {
  const { simulation, run } = start({ executors: 1, memory: 2 ** 23 });
  simulation.executors.get(1).executor.timing = { now: () => simulation.now, maxMilliseconds: Infinity };
  const { value, error } = await run({ rounds: 5, widest: 1, growth: 1.5 * 2 ** 20 });
  expect(error ?? value.round).toBe(5);
  expect(simulation.leakedBytes()).toBe(0);
});

test('what tasks print and accumulate arrives once, in order, though executors are lost', async () => {
  const options = { rounds: 6, widest: 5, isTalkative: true };
  const expected = tasksOf(options).flatMap((tasks, round) => tasks.map((partition) => `${round}/${partition}`));
  for (let seed = 1; seed <= 40; seed++) {
    const { printed, accumulatorUpdates } = await start({ seed }, 3).run(options);
    expect(printed.lines).toEqual(expected);
    expect(accumulatorUpdates.map(({ source }) => source).sort()).toEqual(expected);
  }
});

test('the result of a loop is skipped by the next job, and lost with its executor', async () => {
  const { simulation, run } = start({ executors: 1 });
  await run({ rounds: 2, widest: 2 });
  await run({ rounds: 2, widest: 2 });
  simulation.kill(1);
  await run({ rounds: 2, widest: 2 });
  expect(simulation.log.jobs.map(({ stages }) => stages.map(({ status }) => status))).toEqual([
    ['succeeded', 'succeeded'],
    ['skipped'],
    ['succeeded', 'succeeded'],
  ]);
});

describe('a failure', () => {
  test("is the lowest partition's, and its stage is logged as failed", async () => {
    for (let seed = 1; seed <= 40; seed++) {
      const { simulation, run } = start({ seed }, seed % 4);
      expect((await run({ rounds: 5, widest: 9, bad: [2, 4, 5] })).error.message).toBe('Partition 2 is bad.');
      expect(simulation.log.jobs[0].stages.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'failed']);
      expect(simulation.leakedBytes()).toBe(0);
    }
  });

  test('between two stages reaches the user', async () => {
    expect((await start({}).run({ rounds: 5, widest: 4, failsAfter: 3 })).error.message).toBe('It diverged.');
  });

  test('for lack of memory names the stage', async () => {
    const { error } = await start({ memory: 2 ** 23 }).run({ rounds: 2, widest: 4, scratchBytes: 2 ** 24 });
    expect(error).toMatchObject({ name: 'OutOfMemoryError', message: expect.stringContaining('Count') });
  });
});

test.each([1, 3])(
  'younger jobs get a turn beside an endless loop on %i executors, and Stop ends it',
  async (executors) => {
    const { simulation, submit } = start({ executors });
    const shape = { partitions: 5, length: 3 };
    const [endless, table, loop] = await simulation.run(async () => {
      const first = submit({ rounds: Infinity, widest: 8 }, 1);
      await new Promise((resolve) => simulation.after(50, resolve));
      const others = await Promise.all([
        collect(simulation.session, numbers([], shape)),
        submit({ rounds: 9, widest: 4 }),
      ]);
      simulation.driver.cancel(1);
      return [await first, ...others];
    });
    expect(table).toEqual(plainNumbers(shape));
    expect(loop.value.round).toBe(9);
    expect(endless.error.name).toBe('CancelledError');
    expect(simulation.leakedBytes()).toBe(0);
  },
);

describe('a slow executor', () => {
  test('leaves as many last tasks as the others would finish sooner', () => {
    expect(tasksLeftToOthers(0.25, [1, 1, 0.25])).toBe(6);
    expect(tasksLeftToOthers(0.7, [1, 0.7])).toBe(0);
    expect(tasksLeftToOthers(0.25, [0.25, 0.5])).toBe(0);
  });

  test.each([
    ['priority', false],
    ['round-robin', true],
  ])('under %s takes tasks of narrow stages: %s', async (scheduler, takesTasks) => {
    const { simulation, run } = start({ executors: 2, slowdown: [8], scheduler });
    await run({ rounds: 60, widest: 4 });
    expect(simulation.attempts().some(({ executor }) => executor === 1)).toBe(takesTasks);
  });
});
