import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';
import { coreWithTails } from '../../support/traversal-oracles.ts';
import { checkTraversals, expectedTraversals, loadPlain } from '../../support/traversals.ts';

const api = useSpark();

test.each([
  { directed: true, stages: ['Search: push a level', 'Strong components: pull a level', 'Distances: take a step'] },
  { directed: false, stages: ['Search: pull a level', 'Distances: take a step'] },
])('traversals that tasks share agree with serial ones (directed: $directed)', async ({ directed, stages }) => {
  const plain = coreWithTails(1, 3700, directed);
  await checkTraversals(loadPlain(api, plain), 900, expectedTraversals(plain, 900));
  const ran = (await api.spark.jobs()).slice(-2).flatMap((job) => job.stages.map(({ name }) => name));
  expect(ran).toEqual(expect.arrayContaining(stages));
});
