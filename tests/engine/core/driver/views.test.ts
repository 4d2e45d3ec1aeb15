import { expect, test } from 'vitest';
import { Simulation } from '../../../support/simulation.ts';

test('a job that finds a view shows the work behind it as skipped, since a view is no stage', async () => {
  const simulation = new Simulation({});
  const graph = simulation.api.Graph.rmat({ scale: 6, seed: 1 });
  const namesOf = (status) =>
    simulation.log.jobs.at(-1).stages.flatMap((stage) => (stage.status === status ? stage.name : []));
  await simulation.run(() => graph.vertices.collect());
  await simulation.run(() => graph.vertices.collect());
  expect(namesOf('skipped')).toContain('Index the vertex ids');
  expect(namesOf('skipped')).not.toContain('List the vertex ids');
});
