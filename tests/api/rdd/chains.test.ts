import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';
import { build, chains } from './chains.ts';

const { sc } = useSpark();

test('random chains of operators give what plain arrays give', async () => {
  const property = fc.asyncProperty(chains, async (chain) => {
    const { rdd, expected, comparable } = build(sc, chain);
    const collected = await rdd.collect();
    expect(comparable(collected)).toEqual(comparable(expected));
    expect(await rdd.take(3)).toEqual(collected.slice(0, 3));
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test('under kills and reordering they give the same records, in the same order', async () => {
  let kills = 0;
  for (const [seed, chain] of fc.sample(chains, { seed: 4, numRuns: 150 }).entries()) {
    const calm = await new Simulation({ executors: 1 }).run((api) => build(api.sc, chain).rdd.collect());
    const simulation = Object.assign(new Simulation({ seed, executors: 3 }), { killsLeft: 3, killChance: 0.2 });
    expect(await simulation.run((api) => build(api.sc, chain).rdd.collect()), `seed ${seed}`).toEqual(calm);
    expect(simulation.leakedBytes(), `seed ${seed}`).toBe(0);
    kills += simulation.kills;
  }
  expect(kills).toBeGreaterThan(150);
});
