import { describe, expect, test } from 'vitest';
import { Simulation } from '../../../support/simulation.ts';
import { collect, failing, iterated, numbers, plainNumbers, plainRedeal, shuffled } from './toy-operators.ts';

const MIB = 2 ** 20;
const stagesOfLastJob = ({ log }) => log.jobs.at(-1).stages.map(({ name, status }) => `${name} ${status}`);
const run = (simulation, plan) => simulation.run(() => simulation.session.run(plan, () => 'done'));

/** A kept result of this many MiB. `variant` makes it differ from others of its size. */
const bulk = (mebibytes, variant = 0) => numbers([], { partitions: mebibytes * 16, length: MIB / 64 - variant * 16 });

describe('lineage', () => {
  test('a stage whose output is still there is skipped', async () => {
    const simulation = new Simulation({});
    const plan = shuffled([numbers([], { partitions: 3, length: 5 })], { partitions: 2 });
    await run(simulation, plan);
    expect(stagesOfLastJob(simulation)).toEqual(['Numbers succeeded', 'Shuffle succeeded']);
    await run(simulation, plan);
    expect(stagesOfLastJob(simulation)).toEqual(['Numbers skipped', 'Shuffle succeeded']);
  });

  test('only the blocks of a lost executor are rebuilt', async () => {
    const simulation = new Simulation({ taskMs: () => 20 });
    const plan = numbers([], { partitions: 6, length: 5 });
    await run(simulation, plan);
    const owned = simulation.attempts().filter(({ executor }) => executor === 1);
    simulation.kill(1);
    await run(simulation, plan);
    const partitions = (tasks) => tasks.map(({ partition }) => partition).sort((a, b) => a - b);
    expect(owned).toHaveLength(3);
    expect(partitions(simulation.log.jobs[1].stages[0].tasks)).toEqual(partitions(owned));
  });

  test('two jobs at once make a shared block once', async () => {
    const simulation = new Simulation({});
    const source = numbers([], { partitions: 4, length: 5 });
    await simulation.run(() =>
      Promise.all([2, 3].map((partitions) => collect(simulation.session, shuffled([source], { partitions })))),
    );
    expect(simulation.attempts()).toHaveLength(4 + 2 + 3);
  });

  test('a chain of 3,000 shuffles overflows no stack', async () => {
    const simulation = new Simulation({});
    const shape = { partitions: 1, length: 2 };
    let [plan, expected] = [numbers([], shape), plainNumbers(shape)];
    for (let i = 0; i < 3000; i++) [plan, expected] = [shuffled([plan], { partitions: 1 }), plainRedeal(expected, 1)];
    expect(await simulation.run(() => collect(simulation.session, plan))).toEqual(expected);
  });
});

describe('failures', () => {
  test('a task lost with its executor gets four attempts', async () => {
    const simulation = new Simulation({ executors: 1 });
    Object.assign(simulation, { killsLeft: 10, killChance: 1 });
    await expect(run(simulation, numbers([], { partitions: 1, length: 5 }))).rejects.toThrow(
      /Task 0 of "Numbers" lost its executor 4 times/,
    );
    expect(simulation.attempts().map(({ attempt, status }) => `${attempt} ${status}`)).toEqual([
      '1 lost',
      '2 lost',
      '3 lost',
      '4 lost',
    ]);
  });

  test('a loop that updates in place gives up after four starts', async () => {
    const simulation = new Simulation({ executors: 1 });
    const source = numbers([], { partitions: 1, length: 5 });
    simulation.log.subscribe(() => {
      const stage = simulation.log.jobs[0]?.stages.at(-1);
      simulation.killsLeft = stage?.name === 'Step' ? 1 : 0;
    });
    simulation.killChance = 1;
    await expect(run(simulation, iterated([source], { rounds: 2, inPlace: true }))).rejects.toThrow(
      /"Iterate" lost an executor in each of 4 attempts/,
    );
  });

  test('of several bad partitions the first is reported, whatever the schedule', async () => {
    for (let seed = 1; seed <= 60; seed++) {
      const simulation = new Simulation({ seed, executors: 1 + (seed % 4) });
      simulation.killsLeft = 2;
      await expect(run(simulation, failing([], { partitions: 12, bad: [4, 5, 9] }))).rejects.toThrow('Partition 4 is');
      expect(simulation.leakedBytes()).toBe(0);
    }
  });
});

describe('memory', () => {
  async function isKept(simulation, plan) {
    await run(simulation, plan);
    return stagesOfLastJob(simulation)[0] === 'Numbers skipped';
  }

  test('the least recently used result is evicted, and rebuilt on demand', async () => {
    const simulation = new Simulation({ memory: 8 * MIB });
    const [first, second, third] = [bulk(3, 0), bulk(3, 1), bulk(3, 2)];
    for (const plan of [first, second, first, third]) await run(simulation, plan);
    expect(await isKept(simulation, first)).toBe(true);
    expect(await isKept(simulation, second)).toBe(false);
    expect(simulation.driver.memoryReport().usedBytes).toBeLessThanOrEqual(8 * MIB);
  });

  test('a cached result outlasts newer ones, until it is unpersisted', async () => {
    const simulation = new Simulation({ memory: 8 * MIB });
    const cached = bulk(3);
    simulation.session.cache(cached);
    for (const plan of [cached, bulk(3, 1), bulk(3, 2), bulk(3, 3)]) await run(simulation, plan);
    expect(await isKept(simulation, cached)).toBe(true);
    simulation.session.unpersist(cached);
    expect(await isKept(simulation, cached)).toBe(false);
  });

  test('a cached result gives way rather than have a job refused', async () => {
    const simulation = new Simulation({ memory: 8 * MIB });
    const cached = bulk(5);
    simulation.session.cache(cached);
    await run(simulation, cached);
    expect(await run(simulation, bulk(5, 1))).toBe('done');
  });

  test('a job that cannot fit is refused with the sizes and a way forward, and the next one runs', async () => {
    const simulation = new Simulation({ memory: 8 * MIB });
    await expect(run(simulation, bulk(12))).rejects.toThrow(
      /"Numbers" needs another 65.0 KiB, .* budget of 8.0 MiB\. .*spark\.configure/,
    );
    expect(await run(simulation, bulk(2))).toBe('done');
    expect(simulation.leakedBytes()).toBe(0);
  });
});
